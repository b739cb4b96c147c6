// Counts the matches of a regular expression, commonest first. Two chained jobs: one counts, and
// the next sorts its typed records.
//
//     grep 'mill[a-z]*' data matches

#include <millrace/millrace.hpp>

namespace mr = millrace;

using Ranked = std::pair<mr::Descending<std::int64_t>, mr::Text>;

struct Rank : mr::Mapper<mr::Text, std::int64_t, Ranked, mr::Null> {
  void map(mr::Text match, std::int64_t count, Context& context) override {
    context.write({count, match}, {});
  }
};

void grep(const mr::CommandLine& command) {
  auto search = mr::Job("search")
                    .mapper<mr::RegexMapper>(command.get("PATTERN"), command.get<int>("group"))
                    .combiner<mr::LongSumReducer<>>()
                    .reducer<mr::LongSumReducer<>>();
  const auto counts = command.first_step(search).run_to_dataset();
  command.last_step(mr::Job("rank").mapper<Rank>().input(counts)).reducers(1).run();
}

int main(int argc, char** argv) {
  const mr::Usage usage{.summary = "Counts the matches of an RE2 pattern, commonest first.",
                        .arguments = {"PATTERN"},
                        .options = {{"group", 0, "count this group of the pattern"}}};
  return mr::run_main(usage, grep, argc, argv);
}
