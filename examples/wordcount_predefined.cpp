// Word count from ready-made classes alone.
//
//     wordcount_predefined data counts

#include <millrace/millrace.hpp>

namespace mr = millrace;

int main(int argc, char** argv) {
  auto job = mr::Job("word count")
                 .mapper<mr::TokenCounterMapper>()
                 .combiner<mr::IntSumReducer<>>()
                 .reducer<mr::IntSumReducer<>>();
  return mr::run_main(job, argc, argv);
}
