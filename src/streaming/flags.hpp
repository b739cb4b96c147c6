#pragma once

#include <millrace/streaming.hpp>

namespace millrace::streaming {

/// Hadoop Streaming's command line.
struct Flags {
  Options options;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  bool lazy_output = false;

  /// Takes Hadoop's flags from `words`. Returns the rest, and a `-D` for every key that is set.
  std::vector<std::string> parse(const std::vector<std::string>& words);
  static std::string help();
};

}  // namespace millrace::streaming
