// An output appears whole or not at all, and nothing else is ever harmed.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <string>

#include "support/shell.hpp"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Output : public ShellTest {
 protected:
  Output() {
    write("old", "rye\n");
    write("new", "wheat\n");
  }

  void expect_no_trace() const { EXPECT_THAT(list(), ElementsAre("new", "old")); }

  /// Waits for a `count_lines -D hold=...` to get there.
  void await_hold() const {
    ASSERT_TRUE(eventually([&] { return exists("held"); }));
    std::filesystem::remove(path("held"));
  }

  void expect_refused_unharmed(const std::string& command, const std::string& message) const {
    const std::string snapshot = "find . -printf '%p %i %s\\n' | sort";
    const std::string before = output_of(snapshot);
    EXPECT_TRUE(fails(sh(command), 1, message)) << command;
    EXPECT_EQ(output_of(snapshot), before) << command;
  }
};

TEST_F(Output, LooksLikeHadoops) {
  output_of("umask 027; wordcount --reducers 2 old deep/er/out/");
  EXPECT_THAT(list("deep/er"), ElementsAre("out"));
  EXPECT_THAT(list("deep/er/out"), ElementsAre("_SUCCESS", "part-r-00000", "part-r-00001"));
  EXPECT_EQ(output_of("cd deep/er/out; stat -c %a . _SUCCESS; cat _SUCCESS"), "750\n640\n");
}

TEST_F(Output, MayHaveAnyName) {
  for (const std::string& name : {std::string(255, 'n'), std::string("a b,[c]*é")}) {
    output_of("wordcount old '" + name + "'");
    EXPECT_EQ(read(name + "/part-r-00000"), "rye\t1\n");
  }
}

TEST_F(Output, MayLieInsideTheInput) {
  output_of("wordcount . out");
  EXPECT_EQ(read("out/part-r-00000"), "rye\t1\nwheat\t1\n");
}

TEST_F(Output, AnExistingPathIsNeverTouched) {
  output_of("mkdir empty; ln -s nowhere link; wordcount old out");
  expect_refused_unharmed("wordcount new empty", "empty: the output directory already exists");
  expect_refused_unharmed("wordcount new out", "--overwrite");
  expect_refused_unharmed("wordcount new link", "link: the output already exists");
  expect_refused_unharmed("wordcount new old/out", "Not a directory");
}

TEST_F(Output, ForgettingItHarmsNothing) {
  expect_refused_unharmed("wordcount new old", "old: the output already exists, as a file");
  expect_refused_unharmed("wordcount --overwrite new old", "old: the output already exists");
}

TEST_F(Output, AFailureInAnyHookLeavesNothing) {
  for (const std::string hook : {"map.setup", "map.cleanup", "combine.setup", "combine",
                                 "reduce.setup", "reduce", "reduce.cleanup"}) {
    const Outcome thrown = sh("count_lines --quiet -D throw=" + hook + " old old made/out");
    EXPECT_TRUE(fails(thrown, 1, "trouble in " + hook));
    EXPECT_EQ(std::count(thrown.err.begin(), thrown.err.end(), '\n'), 1) << thrown.err;
    expect_no_trace();
  }
}

TEST_F(Output, AMappersFailureNamesItsRecordAndStopsOtherTasks) {
  write("old", "rye\nbad\n");
  EXPECT_TRUE(
      fails(sh("count_lines --threads 2 <(yes) old out"), 1, "old, line 2, offset 4: a bad line"));
  expect_no_trace();
}

TEST_F(Output, ACombinerThatChangesItsKeyIsNamed) {
  EXPECT_TRUE(fails(sh("count_lines -D rekey=true old old out"), 1, "PartialSum"));
  expect_no_trace();
}

TEST_F(Output, AShrinkingInputIsAnError) {
  output_of("seq 200000 > old");
  Script job = start("exec count_lines --threads 1 --split-size 64K -D hold=map.cleanup old out");
  await_hold();
  std::filesystem::resize_file(path("old"), 100'000);
  write("go", "");
  EXPECT_TRUE(fails(job.wait(), 1, "the file shrank"));
  EXPECT_THAT(list(), Not(testing::Contains(HasSubstr("out"))));
}

TEST_F(Output, AFileSizeLimitIsAnErrorAndNotASignal) {
  EXPECT_TRUE(fails(sh("ulimit -f 8; wordcount <(seq 9000) out"), 1, "File too large"));
  expect_no_trace();
}

TEST_F(Output, AFullDiskFailsTheJobAndIsLeftEmpty) {
  const auto on_small_disk = [&](const std::string& script) {
    return sh("mkdir -p disk; unshare -rm bash -c 'mount -t tmpfs -o size=64k none disk && { " +
              script + "; status=$?; ls -A disk; exit $status; }'");
  };
  if (on_small_disk("true").status != 0) GTEST_SKIP() << "cannot mount a private file system";
  for (const char* command : {"wordcount <(seq 50000) disk/out",
                              "wordcount --memory 32M --temp-dir disk <(seq 4000000) out"}) {
    const Outcome outcome = on_small_disk(command);
    EXPECT_TRUE(fails(outcome, 1, "No space left on device")) << command;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(list(), ElementsAre("disk", "new", "old"));
  }
}

TEST_F(Output, AFullStandardOutputFailsTheJob) {
  EXPECT_TRUE(fails(sh("wordcount old - > /dev/full"), 1, "standard output: cannot write"));
}

TEST_F(Output, ClosedStandardStreamsDoNotLeakIntoIt) {
  output_of("wordcount old out <&- >&- 2>&-");
  EXPECT_EQ(read("out/part-r-00000"), "rye\t1\n");
  EXPECT_TRUE(fails(sh("wordcount old - >&-"), 1, "standard output"));
}

class Signalled : public Output, public testing::WithParamInterface<int> {
 protected:
  void expect_prompt_clean_end(Script& job) const {
    const auto sent = std::chrono::steady_clock::now();
    job.signal(GetParam());
    EXPECT_TRUE(fails(job.wait(), 128 + GetParam(), "stopped by SIG"));
    EXPECT_LT(std::chrono::steady_clock::now() - sent, std::chrono::seconds(1));
    expect_no_trace();
  }

  void await_staging() const {
    ASSERT_TRUE(eventually([&] { return list().size() > 2; }));
  }
};

INSTANTIATE_TEST_SUITE_P(IntAndTerm, Signalled, testing::Values(SIGINT, SIGTERM));

TEST_P(Signalled, WhileBusy) {
  Script job = start("exec wordcount --reducers 0 - out < <(while echo rye; do :; done)");
  await_staging();
  expect_prompt_clean_end(job);
}

TEST_P(Signalled, WhileWaitingForInput) {
  Script job = start("mkfifo p; exec 3<>p; rm p; exec wordcount - out <&3");
  ASSERT_TRUE(eventually([&] { return exists(".out.millrace"); }));
  expect_prompt_clean_end(job);
}

TEST_P(Signalled, WhileNobodyReadsTheOutput) {
  Script job = start(
      "mkfifo p; exec 3<>p; rm p; (head -c1 <&3; touch held) &\n"
      "exec wordcount <(seq 200000) - >&3");
  await_hold();
  expect_prompt_clean_end(job);
}

TEST_P(Signalled, WhileUserCodeNeverReturns) {
  Script job = start("exec count_lines -D hold=reduce.cleanup old out");
  await_hold();
  expect_prompt_clean_end(job);
}

TEST_F(Output, AKilledJobShowsNothingAndARerunClearsWhatItLeft) {
  Script job =
      start("exec count_lines --threads 1 --reducers 0 -D hold=map.cleanup <(seq 900000) out");
  await_hold();
  job.signal(SIGKILL);
  job.wait();
  EXPECT_EQ(output_of("ls"), "new\nold\n");
  EXPECT_THAT(list(), testing::SizeIs(3));

  output_of("count_lines old out");
  EXPECT_THAT(list(), ElementsAre("new", "old", "out"));
  EXPECT_THAT(list("out"), ElementsAre("_SUCCESS", "part-r-00000"));
}

TEST_F(Output, ARerunLeavesALiveJobAlone) {
  Script job = start("exec count_lines -D hold=reduce.cleanup old out");
  await_hold();
  expect_refused_unharmed("count_lines new out", "out: another job is writing this output");
  expect_refused_unharmed("count_lines --overwrite new out", "another job is writing");
  write("go", "");
  EXPECT_TRUE(succeeds(job.wait()));
  EXPECT_EQ(read("out/part-r-00000"), "rye\t1\n");
}

TEST_F(Output, ExactlyOneOfManyRacingJobsWins) {
  for (int round = 0; round < 10; ++round) {
    const std::string winners = output_of(
        "rm -rf race; for n in {1..6}; do"
        "  (wordcount <(echo $n) race/out && printf '%s\\t1\\n' $n) & done; wait");
    EXPECT_EQ(winners, read("race/out/part-r-00000"));
    EXPECT_THAT(list("race"), ElementsAre("out"));
  }
}

TEST_F(Output, ADirectoryThatAppearsMeanwhileIsKept) {
  Script job = start("exec count_lines --overwrite -D hold=reduce.cleanup old out");
  await_hold();
  output_of("mkdir out; touch go");
  EXPECT_TRUE(fails(job.wait(), 1, "out: "));
  EXPECT_THAT(list("out"), IsEmpty());
}

TEST_F(Output, AJobWhoseStagingWasRemovedNeitherCommitsNorHarmsItsSuccessor) {
  Script first = start("exec count_lines -D hold=reduce.cleanup old res/out");
  await_hold();
  output_of("rm -r res; mkdir second");
  Script second = start("cd second; exec count_lines -D hold=reduce.cleanup ../new ../res/out");
  ASSERT_TRUE(eventually([&] { return exists("second/held"); }));
  write("go", "");
  EXPECT_TRUE(fails(first.wait(), 1, "the unfinished output was removed"));
  write("second/go", "");
  EXPECT_TRUE(succeeds(second.wait()));
  EXPECT_EQ(read("res/out/part-r-00000"), "wheat\t1\n");
}

TEST_F(Output, APartThatWasRemovedMidwayIsNotCommittedShort) {
  Script job = start("exec count_lines -D hold=reduce.cleanup <(seq 300000) out");
  await_hold();
  output_of("rm .out.millrace/output/part-r-00000; touch go");
  EXPECT_TRUE(fails(job.wait(), 1, "the unfinished file was removed"));
  EXPECT_FALSE(exists("out"));
}

TEST_F(Output, AThreadThatCannotStartIsAnErrorAndNotAnAbort) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer needs more address space";
  // Room for no stack, for the signal watcher's alone, and for one worker's as well.
  const auto with_room = [&](const std::string& kilobytes) {
    return sh("ulimit -s 1000000 -v " + kilobytes +
              "; wordcount --threads 4 <(seq 400000) - | wc -l");
  };
  EXPECT_TRUE(fails(with_room("500000"), 1, "cannot start a thread"));
  EXPECT_TRUE(fails(with_room("1500000"), 1, "cannot start a thread"));
  EXPECT_EQ(with_room("2900000").out, "400000\n");
}

class Overwrite : public Output {
 protected:
  Overwrite() { output_of("count_lines --reducers 3 old out"); }

  std::string result() const { return output_of("cat out/part*"); }
};

TEST_F(Overwrite, ReplacesTheJobsOwnOutputAndKeepsItsPermissions) {
  output_of("chmod 700 out; rm out/part-r-00001; count_lines --overwrite new out");
  EXPECT_THAT(list(), ElementsAre("new", "old", "out"));
  EXPECT_THAT(list("out"), ElementsAre("_SUCCESS", "part-r-00000"));
  EXPECT_EQ(result(), "wheat\t1\n");
  EXPECT_EQ(output_of("stat -c %a out"), "700\n");
}

TEST_F(Overwrite, KeepsWhoMayUseTheDirectoryAndItsFiles) {
  if (sh("setfacl -m u:4321:rx,g::-,d:u:4322:r out").status != 0) GTEST_SKIP() << "no ACLs here";
  output_of(
      "chgrp $(id -G | tr ' ' '\\n' | tail -1) out; chgrp 1234 out || true; chmod 600 out/part*");
  const std::string before = output_of("getfacl -n out out/part-r-00000");
  output_of("count_lines --overwrite --reducers 4 new out");
  EXPECT_EQ(output_of("getfacl -n out out/part-r-00000"), before);
  EXPECT_EQ(output_of("stat -c %a out/part-r-00003"), "600\n");
}

TEST_F(Overwrite, GainsNoAccessListFromItsParent) {
  if (sh("setfacl -m d:u:4321:rwx .").status != 0) GTEST_SKIP() << "no ACLs here";
  const std::string before = output_of("getfacl -nR out | sort");
  output_of("count_lines --overwrite --reducers 3 new out");
  EXPECT_EQ(output_of("getfacl -nR out | sort"), before);
}

TEST_F(Overwrite, RefusesAReadOnlyOutputAndIsNotBlockedByReadOnlyLeftovers) {
  const std::string program =
      geteuid() == 0 ? "setpriv --bounding-set -dac_override,-dac_read_search count_lines"
                     : "count_lines";
  output_of("chmod 555 out");
  expect_refused_unharmed(program + " --overwrite new out", "read-only");
  output_of(
      "chmod 755 out; mkdir .out.millrace; mv out .out.millrace/output; chmod 555 "
      ".out.millrace/output");
  output_of(program + " new out");
  EXPECT_THAT(list(), ElementsAre("new", "old", "out"));
}

TEST_F(Overwrite, KeepsTheOldOutputUntilSuccess) {
  expect_refused_unharmed("count_lines --overwrite -D throw=reduce.cleanup new out", "trouble");
  Script job = start("exec count_lines --overwrite -D hold=reduce.cleanup new out");
  await_hold();
  EXPECT_EQ(result(), "rye\t1\n");
  job.signal(SIGKILL);
  job.wait();
  EXPECT_EQ(result(), "rye\t1\n");
}

TEST_F(Overwrite, RefusesAnyOtherDirectory) {
  output_of("mkdir empty hadoop; touch hadoop/{_SUCCESS,part-r-00000}; ln -s out link");
  for (const char* other : {"empty", "hadoop", ".", "out/.."}) {
    expect_refused_unharmed(fmt::format("count_lines --overwrite new {}", other), "did not write");
  }
  expect_refused_unharmed("count_lines --overwrite new link/", "as a link");
  expect_refused_unharmed("wordcount --overwrite new out", "another job, 'count lines'");
}

TEST_F(Overwrite, RefusesAnOutputThatHoldsAnythingElse) {
  for (const std::string name : {"notes.txt", ".hidden", "part-r-00003"}) {
    write("out/" + name, "mine");
    expect_refused_unharmed("count_lines --overwrite new out", "it holds '" + name + "'");
    std::filesystem::remove(path("out/" + name));
  }
}

TEST_F(Overwrite, KeepsAFileAddedDuringTheJob) {
  Script job = start("exec count_lines --overwrite -D hold=reduce.cleanup new out");
  await_hold();
  output_of("touch out/notes go");
  EXPECT_TRUE(fails(job.wait(), 1, "it holds 'notes'"));
  EXPECT_EQ(result(), "rye\t1\n");
}

TEST_F(Overwrite, RefusesAnOutputThatHoldsTheInput) {
  output_of("ln -s out/part-r-00000 link");
  for (const char* input : {"out", ".", "'o?t/part*'", "link", "- < out/part-r-00002"}) {
    expect_refused_unharmed(fmt::format("count_lines --overwrite {} out", input),
                            "holds the input");
  }
}

}  // namespace
}  // namespace millrace::test
