// Programs as the tasks of a cluster job, with no cluster. tests/cluster/run uses a real one.

#include <gmock/gmock.h>

#include <sstream>

#include "support/shell.hpp"

namespace millrace::test {
namespace {

using testing::HasSubstr;

const std::string kProbe = MILLRACE_TEST_PROGRAM_DIR "/task_probe";

class TaskMode : public ShellTest {
 protected:
  struct Cost {
    std::uint64_t peak_memory = 0;
    std::uint64_t shuffled_bytes = 0;
  };

  TaskMode() {
    std::string lines;
    for (int i = 0; i < 3000; ++i) {
      lines += static_cast<char>('a' + i % 23) + std::to_string(i % 7) + " \xff\x01 the\n";
    }
    write("in/plain", lines + "\nno end");
    write("in/windows", "\xef\xbb\xbfthe first\r\n\r\nthe\tthird\r\n");
    write("in/mac", "the old\rway\r");
    write("in/empty", "");
  }

  static std::string as_tasks(const std::string& command, int splits_per_task = 3) {
    return "python3 '" MILLRACE_SOURCE_DIR "/tests/cluster/serial_engine.py' " +
           std::to_string(splits_per_task) + ' ' + command;
  }

  /// `command` lacks only its output.
  Cost expect_like_local_run(const std::string& command, int splits_per_task = 3) const {
    EXPECT_TRUE(succeeds(sh("rm -rf local out; " + command + " local 2>local.log")));
    const Outcome tasks = sh(as_tasks(command, splits_per_task) + " out 2>out.log || cat out.log");
    EXPECT_EQ(sh("diff -rq local out 2>&1").out, "") << command << '\n' << tasks.out;
    const std::string exact = "grep -E 'Map (in|out)put records|Reduce (input groups|out)|lines=' ";
    EXPECT_EQ(output_of(exact + "out.log"), output_of(exact + "local.log"));
    Cost cost;
    std::istringstream(tasks.out) >> cost.peak_memory >> cost.shuffled_bytes;
    return cost;
  }

  /// Runs `program` as Streaming's mapper and reducer.
  [[nodiscard]] Outcome stream(const std::string& program, int reducers,
                               const std::string& keys = "-D stream.map.input.ignoreKey=false") {
    const auto task = [&](const std::string& mode) { return program + " --task " + mode + " - -"; };
    return sh("millrace-streaming " + keys + " --split-size 4K -input in -output out -mapper '" +
              task("streaming-map") + "' -reducer '" + task("streaming-reduce") +
              "' -numReduceTasks " + std::to_string(reducers));
  }
};

TEST_F(TaskMode, KeepsOffsetsFilesComparatorsPartitionsAndValueOrder) {
  ASSERT_TRUE(succeeds(sh("gzip <in/plain >in/packed.gz; iconv -t UTF-16 <in/mac >in/wide")));
  for (const char* options : {"--reducers 1", "--reducers 3 --threads 2", "--reducers 0"}) {
    expect_like_local_run(kProbe + " --split-size 3000 -D named=true " + options + " in");
  }
}

TEST_F(TaskMode, SplitsOfOneByteLoseNoLine) {
  expect_like_local_run(kProbe + " --split-size 1 --reducers 2 in/windows in/mac", 5);
}

TEST_F(TaskMode, ATableIsSplitAtItsRowsAndWrittenInItsFormat) {
  std::string csv = "Title\nprice;city;units\n";
  std::string json;
  for (int i = 0; i < 4000; ++i) {
    csv += "0.1;\"a\n" + std::to_string(i % 7) + "\";" + std::to_string(i) + '\n';
    json += R"({"city":"b","price":0.3,"units":)" + std::to_string(i) + "}\n";
  }
  write("tables/a", csv);
  write("tables/b", json);
  expect_like_local_run("revenue --format csv --split-size 20K --reducers 2 tables");
}

TEST_F(TaskMode, ServesMorePartitionsThanOneByteCanNumber) {
  expect_like_local_run("wordcount --reducers 257 --compress zstd in");
}

TEST_F(TaskMode, EachInputKeepsItsOwnMapper) {
  expect_like_local_run(MILLRACE_BIN_DIR "/join --reducers 2 '" MILLRACE_SOURCE_DIR
                                         "'/examples/data/{customers,orders}.tsv");
}

TEST_F(TaskMode, ProgramsOfSeveralStepsGiveTheLocalFiles) {
  const std::string samples = " '" MILLRACE_SOURCE_DIR "'/examples/data/";
  expect_like_local_run("pagerank --rounds 3 --split-size 20 --reducers 2" + samples + "links.tsv");
  expect_like_local_run("kmeans --clusters 2 --split-size 40" + samples + "points.csv");
  expect_like_local_run("dedup --near 0.8 --split-size 100" + samples + "documents.jsonl");
  expect_like_local_run("pipeline --format csv dl in");
}

TEST_F(TaskMode, ADriverThatTakesAnotherPathIsAnErrorThatNamesTheStep) {
  EXPECT_TRUE(fails(sh(as_tasks("pipeline cul in out")), 1, "step 2 is '"));
}

TEST_F(TaskMode, EmptyInputStillRunsTheReducers) {
  std::filesystem::create_directory(path("nothing"));
  expect_like_local_run(kProbe + " --reducers 2 nothing");
}

TEST_F(TaskMode, CombinesBeforeRecordsLeaveTheProcess) {
  const Cost cost = expect_like_local_run("wordcount --split-size 1K in/plain", 100);
  EXPECT_GT(cost.shuffled_bytes, 0);
  EXPECT_LT(cost.shuffled_bytes, read("in/plain").size() / 8);
}

TEST_F(TaskMode, StaysWithinItsMemory) {
  ASSERT_TRUE(succeeds(sh("seq -f $'%.0f\\t'\"$(printf %0500d 0)\" 200000 >large")));
  const Cost cost = expect_like_local_run(MILLRACE_BIN_DIR "/sort --memory 8M large", 100);
  EXPECT_GT(cost.shuffled_bytes, 100'000'000);
  // A sanitizer has memory of its own.
  if (!kSanitized) {
    EXPECT_LT(cost.peak_memory, 42 << 20);
  }
}

TEST_F(TaskMode, AFailureNamesFileAndOffset) {
  write("bad", "fine\npoison\n");
  EXPECT_TRUE(fails(sh(as_tasks(kProbe + " bad out")), 1, "bad, line 2, offset 5: poisoned"));
}

TEST_F(TaskMode, ATaskWhoseInputIsCutShortWritesNothing) {
  const Outcome outcome = sh(R"(printf 'J\0\0\0\10\0\0' | wordcount --task reduce in out)");
  EXPECT_TRUE(fails(outcome, 1, "input ended early"));
  EXPECT_EQ(outcome.out, "");
}

TEST_F(TaskMode, SubmitRefusesByNameBeforeLookingForSpark) {
  for (const auto& [command, feature] : std::vector<std::pair<std::string, std::string>>{
           {MILLRACE_BIN_DIR "/sort --reducers 2 in out", "total_order"},
           {"wordcount - out", "standard input"},
           {"wordcount in -", "standard output"},
           {"wordcount --overwrite in out", "--overwrite"},
           {"wordcount --check in out", "--check"},
           {"wordcount --trace trace.json in out", "--trace"},
           {"wordcount in", "missing OUTPUT"},
           {"--deploy-mode cluster wordcount in out", "--deploy-mode cluster"},
           {"./missing in out", "not a program"},
           {"true in out", "run_main"}}) {
    EXPECT_TRUE(fails(sh("SPARK_HOME=none millrace-submit --master local " + command), 2, feature));
  }
  EXPECT_TRUE(fails(sh("SPARK_HOME=none millrace-submit wordcount in out"), 1, "set SPARK_HOME"));
  EXPECT_EQ(list(), std::vector<std::string>{"in"});
}

TEST_F(TaskMode, StreamingGivesTheLocalPartFiles) {
  for (const std::string& program : {kProbe, std::string("wordcount")}) {
    ASSERT_TRUE(succeeds(sh("rm -rf local out; " + program + " --reducers 3 in local")));
    const Outcome outcome = stream(program + " --reducers 3", 3);
    ASSERT_TRUE(succeeds(outcome));
    for (const std::string part : {"00000", "00001", "00002"}) {
      EXPECT_EQ(read("out/part-" + part), read("local/part-r-" + part)) << program;
    }
    EXPECT_THAT(outcome.err, HasSubstr(program == kProbe ? "lines=3007" : "Reduce input groups"));
  }
}

TEST_F(TaskMode, StreamingFailsRatherThanGuess) {
  EXPECT_TRUE(fails(stream("wordcount", 1, ""), 1, "stream.map.input.ignoreKey=false"));
  EXPECT_TRUE(fails(stream("wordcount", 2), 1, "they must be equal"));
  EXPECT_TRUE(fails(stream("wordcount --compress gzip", 1), 1, "--compress cannot be used"));
  EXPECT_TRUE(fails(stream("pagerank", 1), 1, "a program of several steps"));
  EXPECT_TRUE(fails(stream(kProbe + " -D named=true", 1), 1, "named output"));
  EXPECT_TRUE(fails(sh("echo $'key\\tno base64!' | mapreduce_job_reduces=1 "
                       "mapreduce_task_partition=0 wordcount --task streaming-reduce - -"),
                    1, "malformed"));
  EXPECT_FALSE(exists("out"));
}

}  // namespace
}  // namespace millrace::test
