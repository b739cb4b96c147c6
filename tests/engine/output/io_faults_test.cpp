// Fails each system call that a job makes, in turn. The linker sends the library's calls here.

#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdarg>
#include <map>
#include <mutex>
#include <string>
#include <system_error>
#include <vector>

#include <millrace/millrace.hpp>

#include "support/shell.hpp"

namespace millrace::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// What the next job's system calls on its own files will meet.
struct Faults {
  std::string call{};
  int countdown = 0;  ///< The call fails when this comes to zero.
  int error = EIO;
  bool plain_file_system = false;  ///< No attributes, nameless files or flags to `rename`.
  int lock_error = 0;              ///< What every `flock` gives.
  /// Under `results`, no directory is renamed, and no file is written twice.
  bool bucket = false;
  int renames_allowed = 0;  ///< On a bucket, before the rest fail.
  bool slow_calls = false;  ///< Every other read or write is interrupted, and the rest are short.

  std::string watched_folder{};    ///< Within the test's; the calls on other files pass untouched.
  std::vector<std::string> log{};  ///< "CALL PATH" for each.
  std::string failed{};            ///< The entry that got the fault.
};

std::mutex faults_mutex;
Faults faults;

/// Logs a call, and returns whether it fails, with `errno` set.
bool strikes(const std::string& call, const std::string& path) {
  const std::lock_guard lock(faults_mutex);
  if (faults.watched_folder.empty() || !path.starts_with(faults.watched_folder)) return false;
  faults.log.push_back(call + ' ' + path);
  if (call != faults.call || --faults.countdown != 0) return false;
  faults.failed = faults.log.back();
  errno = faults.error;
  return true;
}

bool strikes(const std::string& call, int descriptor) {
  std::error_code closed;
  return strikes(
      call, std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", descriptor), closed));
}

bool is_set(bool Faults::* flag) {
  const std::lock_guard lock(faults_mutex);
  return faults.*flag;
}

bool is_on_bucket(const std::string& path) {
  return is_set(&Faults::bucket) && path.contains("/results/");
}

int fail_with(int error) {
  errno = error;
  return -1;
}

template <class Call>
ssize_t transfer(const char* name, int descriptor, size_t size, Call call) {
  if (strikes(name, descriptor)) return -1;
  if (!is_set(&Faults::slow_calls)) return call(size);
  thread_local bool interrupted = false;
  interrupted = !interrupted;
  return interrupted ? fail_with(EINTR) : call((size + 1) / 2);
}

}  // namespace

extern "C" {

int __real_open(const char*, int, ...);
ssize_t __real_read(int, void*, size_t);
ssize_t __real_pread(int, void*, size_t, off_t);
ssize_t __real_write(int, const void*, size_t);
ssize_t __real_pwrite(int, const void*, size_t, off_t);
int __real_close(int);
int __real_fsync(int);
int __real_sync_file_range(int, off_t, off_t, unsigned);
int __real_mkdir(const char*, mode_t);
int __real_flock(int, int);
int __real_renameat2(int, const char*, int, const char*, unsigned);
int __real_setxattr(const char*, const char*, const void*, size_t, int);

int __wrap_open(const char* path, int flags, ...) {
  const bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = nameless || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (nameless && is_set(&Faults::plain_file_system)) return fail_with(EOPNOTSUPP);
  if (is_on_bucket(path) && (flags & O_WRONLY) != 0 && ::access(path, F_OK) == 0 &&
      faults.renames_allowed < 0) {
    return fail_with(EPERM);
  }
  return strikes("open", path) ? -1 : __real_open(path, flags, mode);
}
ssize_t __wrap_read(int file, void* into, size_t size) {
  return transfer("read", file, size, [&](size_t n) { return __real_read(file, into, n); });
}
ssize_t __wrap_pread(int file, void* into, size_t size, off_t at) {
  return transfer("pread", file, size, [&](size_t n) { return __real_pread(file, into, n, at); });
}
ssize_t __wrap_write(int file, const void* from, size_t size) {
  return transfer("write", file, size, [&](size_t n) { return __real_write(file, from, n); });
}
ssize_t __wrap_pwrite(int file, const void* from, size_t size, off_t at) {
  return transfer("pwrite", file, size, [&](size_t n) { return __real_pwrite(file, from, n, at); });
}
int __wrap_close(int file) {
  const bool fails = strikes("close", file);
  const int error = errno;
  const int result = __real_close(file);
  return fails ? fail_with(error) : result;
}
int __wrap_fsync(int file) { return strikes("fsync", file) ? -1 : __real_fsync(file); }
int __wrap_sync_file_range(int file, off_t at, off_t size, unsigned flags) {
  return strikes("sync_file_range", file) ? -1 : __real_sync_file_range(file, at, size, flags);
}
int __wrap_mkdir(const char* path, mode_t mode) {
  return strikes("mkdir", path) ? -1 : __real_mkdir(path, mode);
}
int __wrap_flock(int file, int how) {
  if (const std::lock_guard lock(faults_mutex); faults.lock_error != 0)
    return fail_with(faults.lock_error);
  return strikes("flock", file) ? -1 : __real_flock(file, how);
}
int __wrap_renameat2(int from_base, const char* from, int to_base, const char* to, unsigned flags) {
  if (flags != 0 && is_set(&Faults::plain_file_system)) return fail_with(EINVAL);
  if (is_on_bucket(from) && faults.renames_allowed-- <= 0) return fail_with(EOPNOTSUPP);
  return strikes("rename", to) ? -1 : __real_renameat2(from_base, from, to_base, to, flags);
}
int __wrap_setxattr(const char* path, const char* name, const void* value, size_t size, int flags) {
  if (is_set(&Faults::plain_file_system)) return fail_with(ENOTSUP);
  return __real_setxattr(path, name, value, size, flags);
}

}  // extern "C"

namespace {

using Files = std::map<std::string, std::string>;

class IoFaults : public ShellTest {
 protected:
  IoFaults() {
    output_of(
        "mkdir in spill results; touch in/empty; seq 100 > in/plain; seq 200 300 | gzip > "
        "in/packed.gz");
  }

  /// Sorts the lines of `in` into `output`, as a program would.
  Outcome run(const std::vector<std::string>& options, Faults planned, const std::string& output) {
    std::vector<std::string> words{"--quiet",       "--reducers=2", "--temp-dir",
                                   root_ / "spill", root_ / "in",   root_ / output};
    words.insert(words.end(), options.begin(), options.end());
    Arguments arguments(std::move(words));
    const auto job = Job("sort").mapper<InverseMapper<Offset, Text>>();

    testing::internal::CaptureStderr();
    planned.watched_folder.insert(0, planned.watched_folder.empty() ? root_ : root_ / "");
    exchange_faults(planned);
    const int status = run_main(job, arguments.argc(), arguments.argv());
    seen_ = exchange_faults({});
    return {status, "", testing::internal::GetCapturedStderr()};
  }

  Files results() const {
    Files files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path("results"))) {
      files[entry.path()] = entry.is_directory() ? "" : read(entry.path());
    }
    return files;
  }

  /// Fails the first `call`, then the second, and so on (or ever further apart, if `sparse`) until
  /// the job makes no more. Each failure must be reported, and leave `results` as it was.
  void fail_each(const std::string& call, const std::vector<std::string>& options,
                 const Faults& base = {}, const std::string& output = "results/out",
                 bool sparse = false) {
    Files before = results();
    const std::size_t descriptors = list("/proc/self/fd").size();
    const std::string cause = std::generic_category().message(base.error);
    int failures = 0;
    for (int nth = 1;; nth += sparse ? 1 + nth : 1) {
      Faults planned = base;
      planned.call = call;
      planned.countdown = nth;
      const Outcome outcome = run(options, planned, output);
      if (seen_.failed.empty()) {
        EXPECT_TRUE(succeeds(outcome));
        break;
      }
      SCOPED_TRACE(seen_.failed);
      if (outcome.status == 0 && is_harmless(seen_.failed)) {
        if (before.empty()) output_of("rm -r results/*");
        before = results();
        continue;
      }
      ++failures;
      ASSERT_TRUE(fails(outcome, 1, cause));
      EXPECT_THAT(outcome.err, HasSubstr(root_.native()));
      ASSERT_TRUE(results() == before);
      EXPECT_THAT(list("spill"), IsEmpty());
    }
    EXPECT_GT(failures, 0) << call;
    EXPECT_EQ(list("/proc/self/fd").size(), descriptors);
    if (before.empty()) output_of("rm -r results/*");
  }

  void write_input_that_spills() const {
    output_of("seq 40000 | sed 's/$/" + std::string(600, 'x') + "/' > in/large");
  }

  const std::vector<std::string> spilling_{"--memory=16M", "--threads=2"};
  const std::filesystem::path root_ = std::filesystem::canonical(path());
  Faults seen_;

 private:
  static Faults exchange_faults(Faults next) {
    const std::lock_guard lock(faults_mutex);
    return std::exchange(faults, std::move(next));
  }

  /// Only closing one of the output's files can lose data, and a staging area can be made anew.
  static bool is_harmless(const std::string& call) {
    if (call.starts_with("rename") && call.ends_with(".millrace")) return true;
    return call.starts_with("close") && !call.contains("/part-") && !call.ends_with("_SUCCESS");
  }
};

constexpr std::array kCalls{"open",  "read",  "pread", "write",           "pwrite", "close",
                            "fsync", "mkdir", "flock", "sync_file_range", "rename"};

TEST_F(IoFaults, EachFailsTheJobAndLeavesNothing) {
  for (const char* call : kCalls) fail_each(call, {}, {}, "results/new/out");
}

TEST_F(IoFaults, EachLeavesAnEarlierOutputAsItWas) {
  for (const bool plain : {false, true}) {
    ASSERT_TRUE(succeeds(run({}, {.plain_file_system = plain}, "results/out")));
    for (const std::string call : kCalls) {
      write("in/" + call, "makes this output differ from the last\n");
      if (call == "close") continue;  // A harmless one would replace the output.
      fail_each(call, {"--overwrite"}, {.plain_file_system = plain});
    }
    output_of("rm -r results/out");
  }
}

TEST_F(IoFaults, ThoseOnSpillFilesFailTheJobAndLeaveNothing) {
  write_input_that_spills();
  for (const char* call : {"open", "pwrite", "pread"}) {
    fail_each(call, spilling_, {.error = ENOSPC, .watched_folder = "spill"}, "results/out", true);
  }
}

TEST_F(IoFaults, ASyncInTheBackgroundFailsTheJobToo) {
  write_input_that_spills();
  const Outcome outcome = run({}, {.call = "fsync", .countdown = 1}, "results/out");
  EXPECT_TRUE(fails(outcome, 1, "cannot sync"));
  // Had it been the commit's own sync, the marker would have been made first.
  const auto failed = std::ranges::find(seen_.log, seen_.failed);
  EXPECT_THAT(std::vector(seen_.log.begin(), failed), Not(Contains(HasSubstr("_SUCCESS"))));
  EXPECT_THAT(list("results"), IsEmpty());
}

TEST_F(IoFaults, ShortAndInterruptedCallsOnAPlainFileSystemChangeNothing) {
  write_input_that_spills();
  ASSERT_TRUE(succeeds(run({}, {}, "expected")));
  ASSERT_TRUE(succeeds(run(spilling_, {.plain_file_system = true, .slow_calls = true}, "out")));
  EXPECT_EQ(output_of("diff -r expected out || true"), "Only in out: .millrace-receipt\n");
  EXPECT_THAT(list("spill"), IsEmpty());
}

TEST_F(IoFaults, DataIsSyncedBeforeTheCommitAndTheCommitAfterIt) {
  ASSERT_TRUE(succeeds(run({}, {}, "results/out")));
  std::vector<std::string> steps;
  for (const std::string& entry : seen_.log) {
    // These probe the file system, and make the staging area.
    if (entry.contains("/.millrace-") || entry.ends_with(".millrace")) continue;
    if (entry.starts_with("fsync") || entry.starts_with("rename")) {
      steps.push_back(entry.substr(0, entry.find(' ') + 1) + entry.substr(entry.rfind('/') + 1));
    }
  }
  EXPECT_THAT(steps, ElementsAre("fsync part-r-00000", "fsync part-r-00001", "fsync output",
                                 "rename out", "fsync results"));
}

TEST_F(IoFaults, OutputNeedsNoLocks) {
  ASSERT_TRUE(succeeds(run({}, {}, "expected")));
  for (const int error : {ENOSYS, ENOLCK, EOPNOTSUPP}) {
    ASSERT_TRUE(succeeds(run({"--overwrite"}, {.lock_error = error}, "results/out")));
    EXPECT_THAT(list("results"), ElementsAre("out"));
    output_of("diff -r expected results/out");
  }
  fail_each("pwrite", {"--overwrite"}, {.lock_error = ENOSYS});
}

TEST_F(IoFaults, WithoutLocksAJobClearsWhatADeadOneLeftAndSparesALiveOnes) {
  ASSERT_TRUE(succeeds(run({}, {.lock_error = ENOSYS}, "results/out")));
  const auto made = std::ranges::find_if(seen_.log, [](const std::string& call) {
    return call.starts_with("rename") && call.contains(".out.millrace-");
  });
  ASSERT_NE(made, seen_.log.end());
  const std::string name = made->substr(made->rfind('/') + 1);
  const std::string prefix = name.substr(0, name.rfind(fmt::format("-{}-", ::getpid())) + 1);
  output_of(fmt::format("cd results; mkdir -p {0}$$-0/output {0}1-0/output", prefix));
  ASSERT_TRUE(succeeds(run({"--overwrite"}, {.lock_error = ENOSYS}, "results/out")));
  EXPECT_THAT(list("results"), ElementsAre(prefix + "1-0", "out"));
}

TEST_F(IoFaults, OnABucketEachFileIsWrittenOnceAndTheMarkerLast) {
  write_input_that_spills();
  ASSERT_TRUE(succeeds(run({}, {}, "expected")));
  for (const char* option : {"--threads=2", "--overwrite"}) {
    ASSERT_TRUE(
        succeeds(run({option}, {.plain_file_system = true, .bucket = true}, "results/new/out")));
    EXPECT_EQ(output_of("diff -r expected results/new/out || true"),
              "Only in results/new/out: .millrace-receipt\n");
    std::vector<std::string> closed;
    for (const std::string& call : seen_.log) {
      if (call.starts_with("close") && call.contains("/results/") && !call.ends_with("receipt"))
        closed.push_back(call.substr(call.rfind('/') + 1));
    }
    EXPECT_THAT(closed, ElementsAre("part-r-00000", "part-r-00001", "_SUCCESS"));
    EXPECT_THAT(list("results/new"), ElementsAre("out"));
    EXPECT_THAT(list("spill"), IsEmpty());
  }
}

TEST_F(IoFaults, OnABucketEachFailsTheJobAndLeavesNothing) {
  for (const char* call : {"open", "write", "fsync", "close"}) {
    fail_each(call, {}, {.bucket = true, .watched_folder = "results"});
  }
}

TEST_F(IoFaults, ABucketThatRefusesOnlyTheLastRenameLosesNoWork) {
  ASSERT_TRUE(succeeds(run({}, {}, "expected")));
  ASSERT_TRUE(succeeds(run({}, {.bucket = true, .renames_allowed = 3}, "results/out")));
  output_of("diff -r expected results/out");
  EXPECT_THAT(list("results"), ElementsAre("out"));
}

TEST_F(IoFaults, AnEmbeddedJobStopsOnItsTokenAndLeavesNothing) {
  output_of("mkfifo in/silent");
  std::stop_source stop;
  auto job = Job("sort").mapper<InverseMapper<Offset, Text>>();
  job.input(path("in/silent")).output(path("results/out")).stop_token(stop.get_token());
  job.on_progress([&](const Progress&) { stop.request_stop(); });
  EXPECT_THAT([&] { job.run(); }, testing::Throws<JobError>(
                                      testing::Property(&JobError::kind, JobError::Kind::stopped)));
  EXPECT_THAT(list("results"), IsEmpty());
}

}  // namespace
}  // namespace millrace::test
