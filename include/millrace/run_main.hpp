#pragma once

#include <functional>

#include <millrace/any_job.hpp>
#include <millrace/command_line.hpp>

namespace millrace {

/// Runs `job` as the program `PROGRAM [options] INPUT... OUTPUT`, and returns the exit code: 0 on
/// success, 1 for a failed job, 2 for wrong usage. Progress, counters and errors go to standard
/// error. On SIGINT, SIGTERM or SIGHUP it cleans up and ends the process by that signal.
int run_main(AnyJob job, int argc, char** argv);

/// The same for a program with options of its own, or several jobs. An output that is taken is
/// refused before `driver` starts.
///
///     const mr::Usage usage{.arguments = {"PATTERN"}, .options = {{"group", 0, "group to
///     count"}}}; return mr::run_main(usage, [](const mr::CommandLine& command) {
///       auto counts = command.first_step(count_job(command.get("PATTERN"))).run_to_dataset();
///       command.last_step(sort_job(counts)).reducers(1).run();
///     }, argc, argv);
int run_main(const Usage& usage, const std::function<void(const CommandLine&)>& driver, int argc,
             char** argv);

}  // namespace millrace
