#pragma once

#include "output/output.hpp"
#include "shuffle/shuffle.hpp"

namespace millrace::detail {

/// Runs the reducers over a finished shuffle.
void run_reduce_phase(const Shuffle& shuffle, Output& output);

}  // namespace millrace::detail
