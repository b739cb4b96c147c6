#pragma once

#include <cstddef>
#include <cstdint>

namespace millrace::detail {

/// The padded block of input that this thread is mapping. Text inside it may be read in whole
/// words and has its white space marked once for all lines; any other text takes a careful path.
struct CurrentBlock {
  const char* data = nullptr;
  std::size_t size = 0;
  const std::uint64_t* spaces = nullptr;  ///< A bit per byte, for the first `marked` bytes.
  std::size_t marked = 0;                 ///< Zero until `tokens` first asks.

  /// At least `size` if `pointer` is outside the block.
  [[nodiscard]] std::size_t index_of(const char* pointer) const {
    return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(data);
  }
  [[nodiscard]] bool holds(const char* pointer) const { return index_of(pointer) < size; }
};

inline constinit thread_local CurrentBlock current_block;

}  // namespace millrace::detail
