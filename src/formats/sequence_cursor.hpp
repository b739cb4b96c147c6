#pragma once

#include "formats/bad_input.hpp"
#include "formats/sequence_layout.hpp"

namespace millrace::detail {

[[noreturn]] inline void throw_corrupt_sequence(std::uint64_t offset, Text problem) {
  throw_bad_input(offset, "the SequenceFile is corrupt: " + std::string(problem));
}

/// Reads Hadoop's encodings from untrusted bytes. Past their end it gives zeros and empty text, and
/// remembers that it `ran_out`.
class SequenceCursor {
 public:
  /// Errors name `offset`.
  SequenceCursor(Text bytes, std::uint64_t offset) : rest_(bytes), offset_(offset) {}

  [[nodiscard]] Text rest() const { return rest_; }
  [[nodiscard]] bool ran_out() const { return ran_out_; }
  /// Whether what was read is exactly what there was.
  [[nodiscard]] bool used_up() const { return rest_.empty() && !ran_out_; }

  Text bytes(std::size_t count) {
    ran_out_ = ran_out_ || count > rest_.size();
    if (ran_out_) return {};
    const Text taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint64_t number(std::size_t width) {
    std::uint64_t bits = 0;
    for (const char byte : bytes(width)) bits = bits << 8 | static_cast<unsigned char>(byte);
    return bits;
  }

  std::int64_t vint() {
    const std::int64_t first = static_cast<std::int64_t>(number(1) ^ 0x80) - 0x80;
    if (first >= kVintPositiveBase) return first;
    const bool negative = first < kVintNegativeBase;
    const std::uint64_t bits = number((negative ? kVintNegativeBase : kVintPositiveBase) - first);
    return static_cast<std::int64_t>(negative && !ran_out_ ? ~bits : bits);
  }

  std::size_t int_length() { return as_length(number(4)); }
  std::size_t vint_length() { return as_length(static_cast<std::uint64_t>(vint())); }
  Text text() { return bytes(vint_length()); }

 private:
  [[nodiscard]] std::size_t as_length(std::uint64_t bits) const {
    if (bits >> 31 != 0) throw_corrupt_sequence(offset_, "a length is out of range");
    return bits;
  }

  Text rest_;
  std::uint64_t offset_;
  bool ran_out_ = false;
};

}  // namespace millrace::detail
