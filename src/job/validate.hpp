#pragma once

#include <millrace/detail/plan.hpp>

namespace millrace::detail {

/// Throws `bad_settings` for a job that could not run, or would give a wrong result. `output_type`
/// is the `record_type` that the output needs, or null if any will do.
void validate(const Plan& plan, const std::type_info* output_type);

}  // namespace millrace::detail
