#pragma once

#include <functional>

#include <millrace/command_line.hpp>

#include "cli/invocation.hpp"

namespace millrace::detail {

/// Parses the command line and runs `body` with signals handled. Turns what it throws into a
/// message, and returns the exit code.
int run_program(const Usage& usage, const std::function<void(Invocation&)>& body, int argc,
                char** argv);

}  // namespace millrace::detail
