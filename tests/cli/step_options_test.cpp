// An option or a key reaches the steps and the inputs that it is about, and no others.

#include <millrace/millrace.hpp>

#include "support/jobs.hpp"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Copy = Mapper<Text, Text, Text, Text>;

auto words() { return Job("words").mapper<TokenCounterMapper>(); }
auto pairs() { return Job("pairs").mapper<Copy>().input_format(KeyValueTextInputFormat()); }

class Steps : public JobTest {
 protected:
  /// Runs `driver` from `in` to `out`, and returns the first part file.
  std::string run(std::vector<std::string> words,
                  const std::function<void(const CommandLine&)>& driver) {
    output_of("rm -rf middle out");
    words.insert(words.begin(), {"--quiet", path("in"), path("out")});
    Arguments arguments(std::move(words));
    EXPECT_EQ(run_main({}, driver, arguments.argc(), arguments.argv()), 0);
    return read("out/part-r-00000");
  }
};

TEST_F(Steps, OptionsForTheInputSkipWhatAnEarlierStepWrote) {
  write("in", "caf\xe9;th\xe9");
  const auto driver = [&](const CommandLine& command) {
    command.first_step(words()).output(path("middle")).run();
    auto last = Job("lines").mapper<InverseMapper<Offset, Text>>();
    command.last_step(last).input(path("middle/part-*")).input(command.inputs()[0]).run();
  };
  EXPECT_EQ(run({"--encoding", "latin1", "--record-delimiter", ";"}, driver),
            "café\t0\ncafé\t1\t0\nthé\t6\nthé\t1\t8\n");
}

TEST_F(Steps, ALaterStepMayHaveAFormatThatTakesNoDelimiter) {
  write("in", "a;b");
  const auto driver = [&](const CommandLine& command) {
    command.first_step(words())
        .output_format(SequenceFileOutputFormat<Text, int>())
        .output(path("middle"))
        .run();
    auto last = Job("copy").mapper<Mapper<Text, int, Text, int>>();
    command.last_step(last)
        .input_format(SequenceFileInputFormat<Text, int>())
        .input(path("middle"))
        .run();
  };
  EXPECT_EQ(run({"--record-delimiter", ";"}, driver), "a\t1\nb\t1\n");
}

TEST_F(Steps, FormatKeysSkipWhatAnEarlierStepWroteToo) {
  write("in", "a,b,c\n");
  const auto driver = [&](const CommandLine& command) {
    command.first_step(pairs()).output(path("middle")).run();
    command.last_step(pairs()).input(path("middle")).run();
  };
  EXPECT_EQ(run({"-Dkey.value.separator.in.input.line=,"}, driver), "a\tb,c\n");
}

TEST_F(Steps, ReducersIsAboutTheOutput) {
  write("in", "red red red\n");
  EXPECT_EQ(output_of(MILLRACE_BIN_DIR "/grep --reducers 0 red in -"), "3\tred\n");
  run({"--reducers", "3"}, [](const CommandLine& command) {
    EXPECT_EQ(command.first_step(words().reducers(2)).settings().reducers, 2U);
    EXPECT_EQ(command.only_step(words().reducers(2)).run().partitions.size(), 3U);
  });
}

TEST_F(Steps, AStepsOwnMemoryHoldsBesideThreads) {
  output_of("seq 300000 > in");
  run({"--threads", "2"}, [](const CommandLine& command) {
    EXPECT_GT(command.first_step(words().memory(kTinyMemory)).run_to_dataset().result().spills, 0U);
    EXPECT_GT(command.only_step(words()).memory(kTinyMemory).run().spills, 0U);
  });
}

TEST_F(Steps, ADelimiterReachesEveryInputOfLines) {
  write("left", "k\t1;j\t2");
  write("right", "k\t3;j\t4");
  EXPECT_EQ(output_of(MILLRACE_BIN_DIR "/join --record-delimiter ';' left right -"),
            "j\t2\t4\nk\t1\t3\n");
}

using FormatKeys = JobTest;

TEST_F(FormatKeys, SetInCodeAreHonoured) {
  write("in", "a=1;b=2\n");
  auto job = pairs().input(path("in"));
  job.set("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "=");
  job.set("textinputformat.record.delimiter", ";").set("mapred.textoutputformat.separator", ":");
  EXPECT_THAT(parts_of(job), ElementsAre("a:1\nb:2\n\n"));

  write("in", "a\nb\nc\n");
  auto lines = Job("lines").mapper<InverseMapper<Offset, Text>>().input(path("in")).reducers(0);
  EXPECT_THAT(parts_of(Job(lines)
                           .input_format(NLineInputFormat())
                           .set("mapreduce.input.lineinputformat.linespermap", "2")),
              ElementsAre("a\t0\nb\t2\n", "c\t4\n"));
  EXPECT_THAT(parts_of(Job(lines)
                           .input_format(FixedLengthInputFormat(1))
                           .set("fixedlengthinputformat.record.length", "6")
                           .output_format(TableOutputFormat::csv)),
              ElementsAre("key,value\n\"a\nb\nc\n\",0\n"));

  lines.set("mapreduce.output.fileoutputformat.compress.codec", "GzipCodec")
      .set("mapred.output.compress", "true");
  EXPECT_EQ(lines.settings().compression, Compression::gzip);
}

TEST_F(FormatKeys, ThatCannotBeHonouredAreRefused) {
  write("in", "a\n");
  for (const std::string key :
       {"mapreduce.input.linerecordreader.line.maxlength", "mapreduce.job.inputformat.class",
        "mapred.input.pathFilter.class"}) {
    EXPECT_TRUE(fails(sh("wordcount -D " + key + "=9 in out"), 2, key));
    EXPECT_THAT(error_of([&] { words().set(key, "9"); }).what(), HasSubstr(key));
  }
}

}  // namespace
}  // namespace millrace::test
