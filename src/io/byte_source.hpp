#pragma once

#include <cstddef>

namespace millrace::detail {

/// Bytes read from start to end, by one thread at a time.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Reads at least one byte and at most `size`, which is not zero; returns zero at the end.
  virtual std::size_t read(char* into, std::size_t size) = 0;

  /// Reads `size` bytes, or fewer only at the end.
  std::size_t fill(char* into, std::size_t size) {
    std::size_t filled = 0;
    while (filled < size) {
      const std::size_t count = read(into + filled, size - filled);
      if (count == 0) break;
      filled += count;
    }
    return filled;
  }
};

}  // namespace millrace::detail
