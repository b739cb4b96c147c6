// The commonest words. One reducer instance sees every word, keeps the best so far, and writes
// them in its cleanup hook.
//
//     top_words --top 5 data top

#include <set>

#include <millrace/millrace.hpp>

namespace mr = millrace;

struct Tokenize : mr::Mapper<mr::Offset, mr::Text, mr::Text, std::int64_t> {
  void map(mr::Offset, mr::Text line, Context& context) override {
    for (mr::Text word : mr::tokens(line)) context.write(word, 1);
  }
};

class KeepCommonest : public mr::Reducer<mr::Text, std::int64_t, mr::Text, std::int64_t> {
 public:
  explicit KeepCommonest(std::size_t limit) : limit_(limit) {}

  void reduce(mr::Text word, Values counts, Context&) override {
    std::int64_t sum = 0;
    for (std::int64_t count : counts) sum += count;
    if (best_.size() == limit_) {
      const auto last = std::prev(best_.end());
      if (sum <= last->first.value) return;  // Words come in order, so the earlier wins a tie.
      best_.erase(last);
    }
    best_.emplace(sum, word);
  }

  void cleanup(Context& context) override {
    for (const auto& [count, word] : best_) context.write(word, count);
  }

 private:
  std::size_t limit_;
  std::set<std::pair<mr::Descending<std::int64_t>, std::string>> best_;
};

void top_words(const mr::CommandLine& command) {
  const int top = command.get<int>("top");
  if (top < 1) throw mr::UsageError("--top must be at least 1");
  auto job = mr::Job("top words")
                 .mapper<Tokenize>()
                 .combiner<mr::LongSumReducer<>>()
                 .reducer<KeepCommonest>(top);
  command.only_step(job).reducers(1).run();
}

int main(int argc, char** argv) {
  const mr::Usage usage{.summary = "Lists the commonest words.",
                        .options = {{"top", 10, "words to list"}}};
  return mr::run_main(usage, top_words, argc, argv);
}
