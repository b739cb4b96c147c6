#include "support/shell.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

namespace millrace::test {
namespace {

std::string captured_in(int descriptor) {
  return contents_of("/proc/self/fd/" + std::to_string(descriptor));
}

int capture_file() {
  const int descriptor = memfd_create("capture", MFD_CLOEXEC);
  fcntl(descriptor, F_SETFL, O_APPEND);
  return descriptor;
}

}  // namespace

std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

Arguments::Arguments(std::vector<std::string> words) : words_(std::move(words)) {
  words_.insert(words_.begin(), "program");
  for (std::string& word : words_) pointers_.push_back(word.data());
}

testing::AssertionResult fails(const Outcome& outcome, int status, std::string_view message) {
  return testing::AssertionResult(outcome.status == status && outcome.err.contains(message))
         << "exit status " << outcome.status << ", standard error:\n"
         << outcome.err;
}

testing::AssertionResult succeeds(const Outcome& outcome) { return fails(outcome, 0, ""); }

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 12'000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

Script::Script(const std::string& text, const std::filesystem::path& directory)
    : out_(capture_file()), err_(capture_file()) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out_, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err_, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  // Last on the PATH, since examples have names such as `sort` and `grep`.
  const std::string script = "set -o pipefail; PATH=$PATH:$1:$2\n" + text;
  const std::array<const char*, 7> words{
      "bash", "-c", script.c_str(), "bash", MILLRACE_BIN_DIR, MILLRACE_TEST_PROGRAM_DIR, nullptr};
  const int error = posix_spawnp(&process_, "bash", &actions, &attributes,
                                 const_cast<char* const*>(words.data()), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start bash");
}

Script::~Script() {
  if (process_ != 0) {
    kill(-process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  close(out_);
  close(err_);
}

void Script::signal(int number) const {
  if (process_ != 0) kill(process_, number);
}

Outcome Script::wait() {
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), captured_in(out_),
          captured_in(err_)};
}

ShellTest::ShellTest() {
  std::string name = std::filesystem::temp_directory_path() / "millrace-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  root_ = name;
}

ShellTest::~ShellTest() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::filesystem::path ShellTest::path(const std::string& name) const { return root_ / name; }

void ShellTest::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories(path(name).parent_path());
  ASSERT_TRUE(std::ofstream(path(name), std::ios::binary) << bytes << std::flush) << name;
}

std::string ShellTest::read(const std::string& name) const {
  EXPECT_TRUE(exists(name)) << name;
  return contents_of(path(name));
}

bool ShellTest::exists(const std::string& name) const {
  return std::filesystem::exists(path(name));
}

std::vector<std::string> ShellTest::list(const std::string& directory) const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path(directory))) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string ShellTest::output_of(const std::string& script) const {
  const Outcome outcome = sh(script);
  EXPECT_TRUE(succeeds(outcome)) << script;
  return outcome.out;
}

}  // namespace millrace::test
