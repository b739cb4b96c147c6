#pragma once

#include <string>
#include <vector>

namespace millrace::streaming {

/// One process of a command: either `words`, or text for the shell.
struct StageSyntax {
  std::string text;
  std::vector<std::string> words;  ///< Empty if the stage needs the shell.
  /// The shell runs a pipeline here whose status decides nothing else, so a broken pipe is benign.
  bool may_break_pipe = false;
};

/// Reads `command` as Hadoop does, with spaces between words and quotes to group them, unless it is
/// plainly meant for a shell. A pipeline is then cut into its stages where that is safe.
std::vector<StageSyntax> parse_command(const std::string& command);

}  // namespace millrace::streaming
