#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include <millrace/settings.hpp>

namespace millrace::detail {

/// A program's standard error: progress, as a bar on a terminal and as occasional lines elsewhere,
/// and messages. Any thread may use it. A failure to write here never fails a job.
class Console {
 public:
  Console();

  void show_progress(const Progress& progress, bool map_only);
  /// Ends the display of a job's progress, for the next to start afresh.
  void finish_progress();
  /// Control characters, which may come from a job's data, are shown as escapes.
  void print(std::string_view text);
  /// From a thread that must not wait for a stalled reader.
  void print_if_possible(std::string_view text);

 private:
  using Clock = std::chrono::steady_clock;

  struct RunningJob {
    Clock::time_point start;
    Progress first;
    double next_line_at;  // Seconds from the start.
    std::string latest_line;
    std::string printed_line;
  };

  void erase_bar();

  const bool is_terminal_;
  std::mutex mutex_;  // Guards the rest.
  std::optional<RunningJob> job_;
  bool bar_visible_ = false;
};

}  // namespace millrace::detail
