#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include <millrace/run_main.hpp>

#include "support/shell.hpp"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Program : public ShellTest {
 protected:
  Program() {
    write("in/1", "Hello World Bye World\n");
    write("in/2", "Hello Hadoop Goodbye Hadoop\n");
  }

  nlohmann::json jobs_in(const std::string& stats) const {
    return nlohmann::json::parse(read(stats)).at("jobs");
  }
};

TEST_F(Program, PrintsHadoopsSummaryOnStandardError) {
  const Outcome outcome = sh("wordcount in out");
  EXPECT_TRUE(succeeds(outcome));
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("map 100% reduce 100%\nJob 'word count' completed successfully"),
                    ContainsRegex("\nCounters: [0-9]+\n\tMap-Reduce Framework\n"
                                  "\t\tMap input records=2\n\t\tMap output records=8\n"),
                    HasSubstr("\tFile Input Format Counters\n\t\tBytes Read=50\n"
                              "\tFile Output Format Counters\n\t\tBytes Written=41\n")));
}

TEST_F(Program, QuietLeavesOnlyErrors) {
  EXPECT_EQ(output_of("wordcount --quiet in out 2>&1"), "");
  EXPECT_EQ(sh("wordcount --quiet gone x").err, "wordcount: gone: input does not exist\n");
}

TEST_F(Program, HelpAndVersionGoToStandardOutput) {
  EXPECT_THAT(output_of("wordcount --help"),
              AllOf(StartsWith("Usage: wordcount [options] INPUT... OUTPUT\n"),
                    HasSubstr("--split-size SIZE"), HasSubstr("-D KEY=VALUE")));
  EXPECT_THAT(output_of("wordcount --version"), StartsWith("wordcount (Millrace) "));
}

TEST_F(Program, WrongUsageExitsWithTwoAndNamesTheCause) {
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "missing INPUT... OUTPUT"},
           {"in", "missing OUTPUT"},
           {"in ''", "OUTPUT"},
           {"--thread 2 in out", "'--thread'"},
           {"in out --threads", "'--threads'"},
           {"--threads 0 in out", "--threads '0'"},
           {"--reducers -1 in out", "--reducers '-1'"},
           {"--reducers 1 --reducers 2 in out", "more than once"},
           {"--reducers 9999999 in out", "reducers"},
           {"--memory lots in out", "--memory 'lots'"},
           {"--memory 99999999T in out", "--memory '99999999T'"},
           {"--memory 512 in out", "memory"},
           {"--split-size 0 in out", "--split-size '0'"},
           {"--compress rar in out", "gzip, zstd"},
           {"--record-delimiter '\\' in out", "escapes"},
           {"in out -D", "'-D'"},
           {"-D key in out", "key=value"},
           {"-D 'a=${a}' in out", "cycle"},
           {"-D mapreduce.job.reduces=x in out", "mapreduce.job.reduces is 'x'"},
           {"-Dmapred.output.compress=true -Dmapred.output.compression.codec=Lzo in out", "Lzo"},
           {"- - out", "only once"},
       }) {
    EXPECT_TRUE(fails(sh("wordcount " + arguments), 2, message)) << arguments;
    EXPECT_THAT(list(), ElementsAre("in"));
  }
}

TEST_F(Program, AMessageCannotDriveTheTerminal) {
  EXPECT_TRUE(fails(sh("count_lines -D throw=reduce -D message=$'\\e[2J' in out"), 1, "\\x1b[2J"));
}

TEST_F(Program, EndsQuietlyWhenItsReaderLeaves) {
  const Outcome outcome = sh("wordcount <(seq 300000) - | head -1");
  EXPECT_TRUE(succeeds(outcome));
  EXPECT_EQ(outcome.out, "1\t1\n");
  EXPECT_THAT(outcome.err, AllOf(Not(HasSubstr("wordcount")), Not(HasSubstr("Counters"))));
}

TEST_F(Program, FinishesWhenNobodyReadsItsMessages) {
  output_of("mkfifo p; exec 3<>p 4>p 3<&-; wordcount in out 2>&4");
  EXPECT_TRUE(exists("out/_SUCCESS"));
}

TEST_F(Program, ALongJobLogsPlainProgressLines) {
  Script job = start("exec count_lines -D hold=reduce in out 2> log");
  ASSERT_TRUE(eventually([&] { return exists("held") && read("log").ends_with('\n'); }));
  EXPECT_THAT(read("log"), ContainsRegex("^map [0-9]+% reduce [0-9][0-9]?%\n"));
  write("go", "");
  EXPECT_TRUE(succeeds(job.wait()));
}

TEST_F(Program, ATerminalGetsABarThatIsErasedAtTheEnd) {
  Script job = start("TERM=xterm script -qefc 'count_lines -D hold=reduce in out' log");
  ASSERT_TRUE(eventually([&] { return exists("held") && read("log").contains("MB/s"); }));
  write("go", "");
  const Outcome outcome = job.wait();
  EXPECT_TRUE(succeeds(outcome));
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex("\\[=+ +\\] map 100% reduce [0-9]+%  [0-9]+ MB/s"),
                                 HasSubstr("\r\x1b[KJob 'count lines' completed")));
}

TEST_F(Program, TheSummaryNamesOnlyABadlySkewedPartition) {
  EXPECT_THAT(sh("wordcount --reducers 3 <(seq 60000) even").err, Not(HasSubstr("Skew")));
  // A text's hash has the parity of the sum of its bytes, plus one.
  EXPECT_THAT(sh("wordcount --reducers 2 <(seq 20000 | sed 's/.*/&&/') skewed").err,
              HasSubstr("Skew: partition 1 got 20000 records (100% of all)"));
}

TEST_F(Program, StatsAreJson) {
  write("in/\xFF\"", "");
  output_of("for n in 1 2; do wordcount --stats s.json --threads 2 --reducers 3 in out$n; done");
  const auto job = jobs_in("s.json").at(0);
  EXPECT_EQ(job.at("name"), "word count");
  EXPECT_EQ(job.at("threads"), 2);
  EXPECT_EQ(job.at("spills"), 0);
  EXPECT_GT(job.at("peak_memory"), 1'000'000);
  EXPECT_EQ(job.at("counters").at("Map-Reduce Framework").at("Reduce output records"), 5);
  EXPECT_EQ(job.at("map_tasks").at(1).at("file"), "in/2");
  EXPECT_EQ(job.at("partitions").size(), 3U);
  EXPECT_EQ(job.at("phases").back().at("name"), "commit");
}

TEST_F(Program, ATraceHasALaneForEachThreadAndASpanForEachPieceOfWork) {
  output_of(
      "seq 400000 > many; for n in 1 2; do frequent_words --trace t --threads 2 --memory 1M "
      "--split-size 1M 1 many out$n; done");
  std::set<std::string> lanes;
  std::multiset<std::string> spans;
  const auto trace = nlohmann::json::parse(read("t"));
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") == "M") {
      lanes.insert(event.at("args").at("name").get<std::string>());
    } else {
      EXPECT_GE(event.at("dur"), 0);
      spans.insert(event.at("name").get<std::string>());
    }
  }
  EXPECT_THAT(lanes, testing::ElementsAre("phases", "worker 1", "worker 2"));
  for (const char* name :
       {"count: map", "count: reduce", "map 0", "map 2", "reduce 0", "sort", "spill"}) {
    EXPECT_TRUE(spans.contains(name)) << name;
  }
}

TEST_F(Program, ATraceIsWholeAfterAFailureAndReplacesNoOtherFile) {
  EXPECT_EQ(sh("count_lines --trace t -D throw=reduce in out").status, 1);
  EXPECT_TRUE(nlohmann::json::accept(read("t")));
  write("notes", "mine\n");
  EXPECT_TRUE(fails(sh("wordcount --trace notes in out"), 2, "--trace will not replace"));
  EXPECT_EQ(read("notes"), "mine\n");
}

TEST_F(Program, TheSummaryNamesALongPhaseThatRanOnOneThread) {
  const std::string slow =
      "millrace-streaming -input in -output - -mapper cat -reducer 'sleep 1.1' --threads ";
  EXPECT_THAT(sh(slow + "2").err,
              ContainsRegex("Serial: the reduce phase took .* more --reducers"));
  EXPECT_THAT(sh(slow + "2 --reducers 2").err, Not(HasSubstr("Serial: the reduce")));
  EXPECT_THAT(sh(slow + "1").err, Not(HasSubstr("Serial")));
}

TEST_F(Program, ABadStatsPathIsRefusedBeforeTheJob) {
  EXPECT_TRUE(fails(sh("wordcount --stats gone/s.json in out"), 1, "gone/s.json"));
  EXPECT_TRUE(fails(sh("wordcount --stats in/1 in/2 out"), 2, "in/1: --stats will not replace"));
  EXPECT_EQ(read("in/1"), "Hello World Bye World\n");
  EXPECT_THAT(list(), ElementsAre("in"));
}

TEST_F(Program, AMissingTempDirIsRefusedUnlessItIsAClustersKey) {
  EXPECT_TRUE(fails(sh("wordcount --temp-dir gone in out"), 1, "gone: cannot use it"));
  EXPECT_TRUE(succeeds(sh("wordcount -D mapreduce.cluster.local.dir=gone in out")));
}

TEST_F(Program, HadoopsKeysTakeEffectAndOptionsOutrankThem) {
  output_of(
      "wordcount -Dmapred.reduce.tasks=2 -D mapreduce.output.fileoutputformat.compress=true"
      " -D mapred.output.compression.codec=org.apache.hadoop.io.compress.GzipCodec in a");
  EXPECT_THAT(list("a"), ElementsAre("_SUCCESS", "part-r-00000.gz", "part-r-00001.gz"));
  EXPECT_EQ(output_of("SIGN== wordcount --reducers 1 <(echo b+a) - -D mapreduce.job.reduces=0"
                      " -D textinputformat.record.delimiter=+ -D 'sign=${env.SIGN}'"
                      " -D 'mapreduce.output.textoutputformat.separator=${sign}'"),
            "a=1\nb=1\n");
}

TEST_F(Program, AChainReadsAndWritesOnceAndReportsEachStep) {
  const Outcome outcome = sh("frequent_words --compress gzip --memory 200M --stats s H in out");
  EXPECT_TRUE(succeeds(outcome));
  EXPECT_THAT(outcome.err, ContainsRegex("Job 'count' completed.*Job 'filter' completed"));
  EXPECT_EQ(output_of("zcat out/part*"), "Hadoop\t2\nHello\t2\n");
  EXPECT_EQ(jobs_in("s").at(1).at("name"), "filter");
  EXPECT_EQ(output_of("frequent_words --overwrite --least 1 B in out && cat out/part*"),
            "Bye\t1\n");
}

TEST_F(Program, AChainRefusesATakenOutputBeforeItsFirstStep) {
  output_of("wordcount in out");
  for (const char* options : {"", "--overwrite"}) {
    const Outcome outcome = sh(fmt::format("frequent_words {} H in out", options));
    EXPECT_TRUE(fails(outcome, 1, "out: "));
    EXPECT_THAT(outcome.err, Not(HasSubstr("completed")));
  }
}

TEST_F(Program, OwnOptionsAreListedAndChecked) {
  EXPECT_THAT(output_of("frequent_words --help"),
              AllOf(HasSubstr("[options] PREFIX INPUT... OUTPUT\n\nLists the frequent"),
                    ContainsRegex("--least N +the smallest count to keep \\(default: 2\\)")));
  EXPECT_TRUE(fails(sh("frequent_words --least two H in out"), 2, "--least is 'two'"));
  EXPECT_TRUE(fails(sh("frequent_words in out"), 2, "missing OUTPUT"));
}

int drive(const Usage& usage, std::vector<std::string> words,
          const std::function<void(const CommandLine&)>& driver) {
  Arguments arguments(std::move(words));
  return run_main(usage, driver, arguments.argc(), arguments.argv());
}

struct BareJob {
  Settings& settings() { return fields; }
  Settings fields;
};

TEST(Driver, GetsTypedValuesAndStepsThatDifferAtTheEnds) {
  const Usage usage{.inputs = {"LEFT", "RIGHT"},
                    .options = {{"fold", false, ""}, {"rate", 0.85, ""}, {"mark", "x", ""}}};
  const auto check = [](const CommandLine& command) {
    EXPECT_TRUE(command.get<bool>("fold"));
    EXPECT_EQ(command.get<double>("rate"), 0.85);
    EXPECT_EQ(command.get("mark"), "y");
    const Settings middle = command.step(BareJob()).fields;
    EXPECT_EQ(middle.split_size, 1536U);
    EXPECT_EQ(middle.compression, Compression::none);
    EXPECT_TRUE(middle.inputs.empty() && middle.output.empty());
    const Settings whole = command.only_step(BareJob()).fields;
    EXPECT_THAT(whole.inputs, ElementsAre("a", "b"));
    EXPECT_EQ(whole.compression, Compression::zstd);
    throw std::runtime_error("the driver ran");
  };
  EXPECT_EQ(
      drive(usage, {"--fold", "--mark=y", "--split-size=1.5KiB", "--compress=zstd", "a", "b", "-"},
            check),
      1);
  EXPECT_EQ(drive(usage, {"a", "b", "c", "-"}, check), 2);
}

TEST(Driver, AStepsOwnStopTokenStopsOnlyThatStep) {
  const auto driver = [](const CommandLine& command) {
    std::stop_source own;
    BareJob job;
    job.fields.stop_token = own.get_token();
    job = command.step(job);
    own.request_stop();
    EXPECT_TRUE(job.fields.stop_token.stop_requested());
    EXPECT_FALSE(command.step(BareJob()).fields.stop_token.stop_requested());
  };
  EXPECT_EQ(drive({}, {"in", "-"}, driver), 0);
}

TEST(Driver, AForeignSyntaxKeepsItsFlagsAndExitCodes) {
  ForeignSyntax syntax;
  syntax.parse = [](const std::vector<std::string>& words) {
    return std::vector<std::string>{"-Dmapred.reduce.tasks=" + words.at(1)};
  };
  syntax.exit_code = [](JobError::Kind kind) {
    return kind == JobError::Kind::missing_input ? 5 : 1;
  };
  const auto driver = [](const CommandLine& command) {
    EXPECT_EQ(command.only_step(BareJob()).fields.reducers, 7U);
    throw JobError("gone", JobError::Kind::missing_input);
  };
  EXPECT_EQ(drive({.foreign = syntax}, {"-numReduceTasks", "7"}, driver), 5);
}

}  // namespace
}  // namespace millrace::test
