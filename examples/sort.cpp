// Sorts `key<TAB>value` lines by key. The shuffle does the sorting, so the job needs no reducer;
// lines with equal keys keep their order.
//
//     sort examples/data/orders.tsv sorted

#include <stdexcept>

#include <millrace/millrace.hpp>

namespace mr = millrace;

struct SplitAtTab : mr::Mapper<mr::Offset, mr::Text, mr::Text, mr::Text> {
  void map(mr::Offset, mr::Text line, Context& context) override {
    if (line.empty()) return;
    const std::size_t tab = line.find('\t');
    // The engine adds the file and the offset to the message.
    if (tab == mr::Text::npos) throw std::invalid_argument("expected a key, a tab and a value");
    context.write(line.substr(0, tab), line.substr(tab + 1));
  }
};

int main(int argc, char** argv) {
  // With several reducers, total_order makes the part files in turn one sorted whole.
  auto job = mr::Job("sort").mapper<SplitAtTab>().total_order();
  return mr::run_main(job, argc, argv);
}
