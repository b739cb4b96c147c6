#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>

namespace millrace::detail {

/// The values of `--task`. `check` prints `distributable` or refuses the job. The others are
/// in framed_tasks.hpp and streaming_tasks.hpp.
enum class TaskMode : std::uint8_t {
  check,
  plan,
  map,
  reduce,
  report,
  streaming_map,
  streaming_reduce
};

/// Throws `std::invalid_argument` with what it expected.
TaskMode parse_task_mode(const std::string& text);

/// What a task needs of its program's command line.
struct TaskOptions {
  TaskMode mode;
  std::filesystem::path output;  ///< Empty if the program has a syntax of its own.
  bool quiet;
  bool wants_stats;
  std::stop_token stop;
};

/// Calls `program` up to where it runs a job, and runs one task of that job in its place.
void run_as_task(const TaskOptions& options, const std::function<void()>& program);

}  // namespace millrace::detail
