#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <millrace/settings.hpp>

namespace millrace::detail {

/// Where a job's output files go. Destroyed without `commit`, it leaves nothing behind.
class Destination {
 public:
  virtual ~Destination() = default;
  /// Adds to the file `name`, making it (and folders, if `name` has slashes) on first use. Threads
  /// may append to different files at once. Holds no descriptor between calls.
  virtual void append(const std::string& name, std::string_view bytes) = 0;
  /// Makes all files durable, then visible at once.
  virtual void commit() = 0;
};

/// Stages `settings.output`. Throws `output_exists` at once if the path is taken and may not be
/// replaced; `inputs` are all the paths that the job reads, as the user gave them.
std::unique_ptr<Destination> stage_directory(const Settings& settings,
                                             std::span<const std::filesystem::path> inputs);

}  // namespace millrace::detail
