// Scores each word in each file as count * ln(files / files with the word). The first job's counter
// tells the second how many files there are.
//
//     tfidf data scores

#include <cmath>

#include <millrace/millrace.hpp>

namespace mr = millrace;

using WordInFile = std::pair<mr::Text, mr::Text>;

struct CountWords : mr::Mapper<mr::Offset, mr::Text, WordInFile, std::int64_t> {
  void setup(Context& context) override {
    // A large file has many splits, but only one that starts it.
    if (context.split_start() == 0) context.counter("tfidf", "Files").increment();
  }

  void map(mr::Offset, mr::Text line, Context& context) override {
    const mr::Text file = context.current_file().native();
    for (mr::Text word : mr::tokens(line)) context.write({word, file}, 1);
  }
};

class Score : public mr::Reducer<WordInFile, std::int64_t, WordInFile, double> {
 public:
  static constexpr bool stateless = true;

  explicit Score(double files) : files_(files) {}

  // One call for each word, with a count for each file that holds it.
  void reduce(const WordInFile&, Values counts, Context& context) override {
    const double rarity = std::log(files_ / std::distance(counts.begin(), counts.end()));
    for (std::int64_t count : counts) context.write(context.key_of_value(), count * rarity);
  }

 private:
  double files_;
};

void tfidf(const mr::CommandLine& command) {
  using Sum = mr::LongSumReducer<WordInFile>;
  auto count = mr::Job("count").mapper<CountWords>().combiner<Sum>().reducer<Sum>();
  const auto counts = command.first_step(count).run_to_dataset();

  using Identity = mr::Mapper<WordInFile, std::int64_t, WordInFile, std::int64_t>;
  const std::int64_t files = counts.result().counters.value("tfidf", "Files");
  auto score = mr::Job("score").mapper<Identity>().reducer<Score>(files).group_by<1>();
  command.last_step(score.input(counts)).run();
}

int main(int argc, char** argv) {
  return mr::run_main({.summary = "Scores each word in each file by tf-idf."}, tfidf, argc, argv);
}
