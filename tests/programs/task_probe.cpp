// A job whose output shows all that tasks see: files, offsets, task numbers, the order of keys and
// values, groups and partitions.

#include <cstdio>
#include <stdexcept>

#include <millrace/millrace.hpp>

namespace mr = millrace;

namespace {

struct Locate : mr::Mapper<mr::Offset, mr::Text, mr::Text, mr::Text> {
  void setup(Context& /*context*/) override { std::puts("printed by a mapper"); }

  void map(mr::Offset offset, mr::Text line, Context& context) override {
    if (line == "poison") throw std::runtime_error("poisoned");
    const std::string place =
        context.current_file().filename().string() + ':' + std::to_string(offset);
    context.counter("Probe", "lines").increment();
    for (const mr::Text word : mr::tokens(line)) context.write(word, place);
    if (context.configuration().get("named", false)) context.write_to("lines/all", place, line);
  }
};

struct Echo : mr::Reducer<mr::Text, mr::Text, mr::Text, mr::Text> {
  void reduce(mr::Text /*word*/, Values places, Context& context) override {
    ++groups;
    for (const mr::Text place : places) context.write(context.key_of_value(), place);
  }
  void cleanup(Context& context) override {
    context.write("task " + std::to_string(context.task_number()), std::to_string(groups));
  }

  int groups = 0;
};

void probe(const mr::CommandLine& command) {
  auto job = mr::Job("probe").mapper<Locate>().reducer<Echo>();
  job.sort_comparator([](mr::Text a, mr::Text b) { return a > b; })
      .grouping_comparator([](mr::Text a, mr::Text b) { return a[0] == b[0]; })
      .partitioner([](mr::Text word, std::size_t partitions) {
        return static_cast<unsigned char>(word[0]) % partitions;
      });
  command.only_step(job).run();
}

}  // namespace

int main(int argc, char** argv) { return mr::run_main({}, probe, argc, argv); }
