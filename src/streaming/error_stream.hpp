#pragma once

#include "streaming/workspace.hpp"

namespace millrace::streaming {

/// A script's standard error: acts on `reporter:` lines, logs the others, and keeps their end.
class ErrorStream {
 public:
  ErrorStream(const Workspace& workspace, TaskContext& context, std::string task);

  void add(Text bytes);
  /// Takes a last line that has no end.
  void finish();
  /// The last few lines, to follow a message; empty if there were none.
  [[nodiscard]] std::string ending() const;

 private:
  /// False if the line is not a well-formed report.
  bool report(Text line);

  const Workspace& workspace_;
  TaskContext& context_;
  std::string task_;
  std::string prefix_;
  std::string unfinished_;
  std::string tail_;
};

}  // namespace millrace::streaming
