#pragma once

#include <gmock/gmock.h>

#include "support/shell.hpp"

namespace millrace::test {

/// Runs `millrace-streaming` from the file `in` to the directory `out`.
class StreamingTest : public ShellTest {
 protected:
  static std::string command(const std::string& flags) {
    return "millrace-streaming --quiet --threads 2 -input in -output out " + flags;
  }
  [[nodiscard]] Outcome run(const std::string& flags) const {
    return sh("rm -rf out; " + command(flags));
  }
  /// All part files in turn, of a job that must succeed.
  std::string result(const std::string& flags) const {
    return output_of("rm -rf out; " + command(flags) + " && cat out/part-*");
  }
  std::string result(std::string_view input, const std::string& flags) const {
    write("in", input);
    return result(flags);
  }
};

}  // namespace millrace::test
