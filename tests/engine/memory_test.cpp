// A job's process stays within its budget, plus a quarter, plus 32 MB. Each job here shuffles well
// over that much.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace millrace::test {
namespace {

class Memory : public ShellTest {
 protected:
  void SetUp() override {
    if (kSanitized) GTEST_SKIP() << "a sanitizer's own memory would count";
  }

  /// Runs `program` on the file `in` with few descriptors, and returns what `check` prints.
  std::string run_within(std::size_t mebibytes, std::string_view program, std::string_view check) {
    std::string output = output_of(
        fmt::format("ulimit -n 64; {} --quiet --threads 8 --memory {}M --stats stats in out && {}",
                    program, mebibytes, check));
    stats_ = nlohmann::json::parse(read("stats")).at("jobs").at(0);
    EXPECT_LE(stats_.at("peak_memory"), (mebibytes << 20) / 4 * 5 + 32'000'000);
    return output;
  }

  nlohmann::json stats_;
};

TEST_F(Memory, HoldsForInputOfTwentyTimesTheBudget) {
  output_of("seq 1400000 | sed \"s/$/$(printf %0120d 0)/\" > in");
  ASSERT_GT(std::filesystem::file_size(path("in")), 20U * (8 << 20));
  EXPECT_EQ(run_within(8, "shuffle_load sort", "LC_ALL=C sort -c out/part-* && wc -l < out/part-*"),
            "1400000\n");
}

TEST_F(Memory, HoldsForOneKeyWithFortyMillionValues) {
  write("in", "10000000\n10000000\n10000000\n10000000\n");
  EXPECT_EQ(run_within(16, "shuffle_load one-key --split-size 9", "cat out/part-*"),
            "40000000\t199999980000000\n");
}

TEST_F(Memory, HoldsForAGroupOfTextThatMustLastUntilReduceReturns) {
  output_of("seq 1400000 | sed \"s/$/ $(printf %0120d 0)/\" > in");
  EXPECT_EQ(run_within(16, "shuffle_load kept-text", "awk '{print $1, $3}' out/part-*"),
            "999999 1\n");
}

TEST_F(Memory, HoldsForLargeValuesUnderACombiner) {
  output_of("seq 20000 > in");
  EXPECT_EQ(
      run_within(16, "shuffle_load wide-values --split-size 8K", "uniq -c out/part-* | xargs"),
      "20000 10000\n");
}

TEST_F(Memory, HoldsForMoreKeysThanFitTheCombiningTable) {
  output_of("seq 5000000 > in");
  EXPECT_EQ(run_within(32, "wordcount", "wc -l < out/part-*"), "5000000\n");
}

TEST_F(Memory, HoldsForTwoThousandSpills) {
  output_of("seq 10000000 > in");
  EXPECT_EQ(run_within(1, "shuffle_load sort", "LC_ALL=C sort -c out/part-* && wc -l < out/part-*"),
            "10000000\n");
  EXPECT_GE(stats_.at("spills"), 2000);
}

TEST_F(Memory, HoldsForAThousandReducers) {
  output_of(
      "seq 1000000 | sed 's/$/ has a tail of sixty bytes or so, to make the data large/' > in");
  EXPECT_EQ(run_within(8, "shuffle_load sort --reducers 1000",
                       "ls out/part-* | wc -l && cat out/part-* | wc -l"),
            "1000\n1000000\n");
}

TEST_F(Memory, HoldsForLargeRecordsCompressedOnManyThreads) {
  output_of(
      "for i in {1..24}; do printf '%s\\t' $i; head -c 6000000 /dev/urandom | base64 -w0; echo; "
      "done > in");
  EXPECT_EQ(run_within(64, MILLRACE_BIN_DIR "/sort --reducers 0 --compress zstd",
                       "zstdcat out/part-* | wc -l"),
            "24\n");
}

TEST_F(Memory, HoldsForTheSampleOfATotalOrderOverManyReducers) {
  output_of(R"sh(seq 200000 | sed "s/$/$(printf %0490d 0)\tv/" > in)sh");
  EXPECT_EQ(run_within(16, MILLRACE_BIN_DIR "/sort --reducers 4096",
                       "find out -name 'part-*' -size +0 | wc -l"),
            "4096\n");
}

}  // namespace
}  // namespace millrace::test
