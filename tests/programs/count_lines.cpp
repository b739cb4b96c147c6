// Counts equal records, and misbehaves as its configuration says:
//   throw=HOOK  throws from that hook, such as map.setup
//   hold=HOOK   creates the file `held`, and stays in that hook until the file `go` exists
//   rekey=true  makes the combiner write another key
//   files=true  counts the records of each file instead

#include <chrono>
#include <fstream>
#include <stdexcept>
#include <thread>

#include <millrace/millrace.hpp>

namespace mr = millrace;

namespace {

void reach(const std::string& hook, const mr::TaskContext& context) {
  const mr::Configuration& configuration = context.configuration();
  if (configuration.get("throw", "") == hook) {
    throw std::runtime_error(configuration.get("message", "trouble in " + hook));
  }
  if (configuration.get("hold", "") != hook) return;
  std::ofstream("held").close();
  while (!std::filesystem::exists("go")) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

struct Lines : mr::Mapper<mr::Offset, mr::Text, mr::Text, std::int64_t> {
  void setup(Context& context) override { reach("map.setup", context); }
  void map(mr::Offset /*offset*/, mr::Text line, Context& context) override {
    if (line == "bad") throw std::runtime_error("a bad line");
    const bool by_file = context.configuration().get("files", false);
    context.write(by_file ? mr::Text(context.current_file().native()) : line, 1);
  }
  void cleanup(Context& context) override { reach("map.cleanup", context); }
};

struct PartialSum : mr::Reducer<mr::Text, std::int64_t, mr::Text, std::int64_t> {
  void setup(Context& context) override { reach("combine.setup", context); }
  void reduce(mr::Text line, Values counts, Context& context) override {
    reach("combine", context);
    std::int64_t sum = 0;
    for (const std::int64_t count : counts) sum += count;
    context.write(context.configuration().get("rekey", false) ? "other" : line, sum);
  }
};

struct Sum : mr::Reducer<mr::Text, std::int64_t, mr::Text, std::int64_t> {
  void setup(Context& context) override { reach("reduce.setup", context); }
  void reduce(mr::Text line, Values counts, Context& context) override {
    reach("reduce", context);
    std::int64_t sum = 0;
    for (const std::int64_t count : counts) sum += count;
    context.write(line, sum);
  }
  void cleanup(Context& context) override { reach("reduce.cleanup", context); }
};

}  // namespace

int main(int argc, char** argv) {
  return mr::run_main(mr::Job("count lines").mapper<Lines>().combiner<PartialSum>().reducer<Sum>(),
                      argc, argv);
}
