#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::test {

#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

/// Empty if there is no such file.
std::string contents_of(const std::filesystem::path& file);

/// As `main` takes them, after the name of a program.
class Arguments {
 public:
  explicit Arguments(std::vector<std::string> words);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  [[nodiscard]] int argc() const { return static_cast<int>(pointers_.size()); }
  char** argv() { return pointers_.data(); }

 private:
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
};

struct Outcome {
  int status = 0;  ///< As a shell gives it: 128 and up for a signal.
  std::string out;
  std::string err;
};

/// Holds if the program exited with `status` and its standard error has `message`.
testing::AssertionResult fails(const Outcome& outcome, int status, std::string_view message);
testing::AssertionResult succeeds(const Outcome& outcome);

/// Waits up to a minute for `condition`.
bool eventually(const std::function<bool()>& condition);

/// A bash script, with `pipefail` and with the built programs on its PATH. Start a script with
/// `exec` to signal its program. It is killed, with its children, if it is not waited for.
class Script {
 public:
  Script(const std::string& text, const std::filesystem::path& directory);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  void signal(int number) const;
  Outcome wait();

 private:
  int out_;
  int err_;
  pid_t process_ = 0;
};

/// A test that has an empty directory of its own, to which names are relative.
class ShellTest : public testing::Test {
 protected:
  ShellTest();
  ~ShellTest() override;

  [[nodiscard]] std::filesystem::path path(const std::string& name = "") const;
  /// Makes the file's folders too.
  void write(const std::string& name, std::string_view bytes) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] bool exists(const std::string& name) const;
  /// Sorted, and with hidden names.
  [[nodiscard]] std::vector<std::string> list(const std::string& directory = "") const;

  [[nodiscard]] Script start(const std::string& script) const { return {script, root_}; }
  [[nodiscard]] Outcome sh(const std::string& script) const { return start(script).wait(); }
  /// The standard output of a script that must succeed.
  std::string output_of(const std::string& script) const;

 private:
  std::filesystem::path root_;
};

}  // namespace millrace::test
