#pragma once

#include <filesystem>
#include <span>

#include <millrace/result.hpp>

namespace millrace::detail {

/// Throws if `file` cannot be written, or holds anything but earlier statistics.
void check_stats_file(const std::filesystem::path& file);

/// Writes `jobs` as JSON; `-` is standard output.
void write_stats_file(const std::filesystem::path& file, std::span<const JobResult> jobs);

}  // namespace millrace::detail
