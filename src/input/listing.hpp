#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace millrace::detail {

struct InputFile {
  std::string path;  // Not a std::filesystem::path, which costs an allocation per component.
  std::uint64_t size = 0;
  bool seekable = true;  ///< False for standard input, pipes and devices, whose size is zero.
};

/// The files that `inputs` name, sorted by path. A file named twice is listed twice, as in Hadoop.
/// Throws `missing_input` for a path or glob that names nothing.
std::vector<InputFile> list_inputs(std::span<const std::filesystem::path> inputs);

}  // namespace millrace::detail
