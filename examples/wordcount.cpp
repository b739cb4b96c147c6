// Counts words: Hadoop's first tutorial.

#include <millrace/millrace.hpp>
namespace mr = millrace;

struct WordCount {
  struct TokenizerMapper : mr::Mapper<mr::Offset, mr::Text, mr::Text, std::int64_t> {
    void map(mr::Offset, mr::Text line, Context& context) override {
      for (mr::Text word : mr::tokens(line)) context.write(word, 1);
    }
  };

  struct IntSumReducer : mr::Reducer<mr::Text, std::int64_t, mr::Text, std::int64_t> {
    static constexpr bool stateless = true;  // optional: lets one partition use every core

    void reduce(mr::Text word, Values counts, Context& context) override {
      std::int64_t sum = 0;
      for (std::int64_t count : counts) sum += count;
      context.write(word, sum);
    }
  };
};

int main(int argc, char** argv) {
  auto job = mr::Job("word count")
                 .mapper<WordCount::TokenizerMapper>()
                 .combiner<WordCount::IntSumReducer>()
                 .reducer<WordCount::IntSumReducer>();
  return mr::run_main(job, argc, argv);
}
