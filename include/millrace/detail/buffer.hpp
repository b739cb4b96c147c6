#pragma once

#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include <millrace/types.hpp>

namespace millrace::detail {

static_assert(std::endian::native == std::endian::little, "Millrace needs a little-endian CPU");

/// Bytes past the end of the engine's own memory that may be read or overwritten, so that short
/// copies and comparisons need no branch on the length.
inline constexpr std::size_t kPadding = 64;

/// Padded memory. A large piece comes in huge pages and goes straight back to the system.
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t size);
  static Pages zeroed(std::size_t size);
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Pages();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The memory as an array of `T`, whose elements keep the bytes that are there.
  template <class T>
  [[nodiscard]] T* as_array_of() const {
    return std::start_lifetime_as_array<T>(data_, size_ / sizeof(T));
  }
  /// Lets the system take back what it can of the first `size` bytes, which may then read as zero.
  void forget_first(std::size_t size);

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A growing, padded run of bytes.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(pages_, other.pages_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
    return *this;
  }
  ~Buffer() = default;

  [[nodiscard]] char* data() const { return pages_.data(); }
  [[nodiscard]] char* end() const { return end_; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - data()); }
  [[nodiscard]] std::size_t capacity() const { return pages_.size(); }
  [[nodiscard]] bool empty() const { return end_ == data(); }
  [[nodiscard]] Text view() const { return {data(), size()}; }

  /// Where to write up to `count` more bytes; `end_at` then says how many there were.
  char* room(std::size_t count) {
    if (static_cast<std::size_t>(limit_ - end_) <= count) [[unlikely]] {
      grow(count);
    }
    return end_;
  }
  void end_at(char* end) {
    assert(data() <= end && end <= limit_);
    end_ = end;
  }

  void push_back(char byte) {
    char* at = room(1);
    end_ = at + 1;
    *at = byte;
  }
  void append(Text bytes) { end_ = copy_to(room(bytes.size()), bytes); }
  void clear() { end_ = data(); }
  /// Clears, and frees the memory if one large record grew it past `keep`.
  void reset(std::size_t keep) {
    if (capacity() > keep) *this = Buffer();
    clear();
  }

  /// Returns the end of the copy. Inline for short text, where a call costs more than the copy.
  static char* copy_to(char* to, Text bytes) {
    const std::size_t size = bytes.size();
    const char* from = bytes.data();
    if (size > 16) {
      std::memcpy(to, from, size);
    } else if (size >= 4) {
      // Four overlapping moves cover 4 to 16 bytes without a further branch.
      const std::size_t step = (size >> 3) << 2;
      std::memcpy(to, from, 4);
      std::memcpy(to + step, from + step, 4);
      std::memcpy(to + size - 4 - step, from + size - 4 - step, 4);
      std::memcpy(to + size - 4, from + size - 4, 4);
    } else if (size > 0) {
      to[0] = from[0];
      to[size / 2] = from[size / 2];
      to[size - 1] = from[size - 1];
    }
    return to + size;
  }

 private:
  void grow(std::size_t count);

  Pages pages_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

/// Copies between padded memory, and returns the end of the copy.
inline char* copy_padded(char* to, Text bytes) {
  constexpr std::size_t kAtOnce = 32;
  if (bytes.size() <= kAtOnce) {
    std::memcpy(to, bytes.data(), kAtOnce);
  } else {
    std::memcpy(to, bytes.data(), bytes.size());
  }
  return to + bytes.size();
}

template <class T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

/// The high bit of the first byte that is below `limit`, and perhaps of later ones. `limit` is at
/// most 128.
inline std::uint64_t bytes_below(std::uint64_t word, std::uint64_t limit) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  return (word - limit * kEachByte) & ~word & 0x80 * kEachByte;
}

/// The size if there is none.
inline std::size_t first_byte_below(Text text, std::uint8_t limit) {
  std::size_t at = 0;
  if (text.size() < 8) {
    while (at < text.size() && load<std::uint8_t>(&text[at]) >= limit) ++at;
    return at;
  }
  for (const std::size_t last = text.size() - 8;; at = at + 8 < last ? at + 8 : last) {
    const std::uint64_t found = bytes_below(load<std::uint64_t>(&text[at]), limit);
    if (found != 0) return at + static_cast<std::size_t>(std::countr_zero(found)) / 8;
    if (at == last) return text.size();
  }
}

/// It branches on the size as `Buffer::copy_to` does, so that one predicts the other.
inline bool holds_byte_below(Text text, std::uint8_t limit) {
  const std::size_t size = text.size();
  const char* const at = text.data();
  if (size > 16) return first_byte_below(text, limit) < size;
  if (size >= 4) {
    const std::size_t step = (size >> 3) << 2;
    const auto in_eight = [&](const char* four) {
      return bytes_below(
          load<std::uint32_t>(four) | std::uint64_t{load<std::uint32_t>(four + step)} << 32, limit);
    };
    return (in_eight(at) | in_eight(at + size - 4 - step)) != 0;
  }
  const auto is_below = [&](std::size_t i) { return load<std::uint8_t>(at + i) < limit; };
  return size > 0 && (is_below(0) || is_below(size / 2) || is_below(size - 1));
}

/// Where padded bytes first differ, or the size of the shorter. Inline, as most keys are short.
inline std::size_t common_prefix_padded(Text a, Text b, std::size_t known = 0) {
  const std::size_t most = a.size() < b.size() ? a.size() : b.size();
  for (; known < most; known += 8) {
    const auto differ =
        load<std::uint64_t>(a.data() + known) ^ load<std::uint64_t>(b.data() + known);
    if (differ != 0) {
      known += static_cast<std::size_t>(std::countr_zero(differ)) / 8;
      break;
    }
  }
  return known < most ? known : most;
}

inline bool equal_padded(Text a, Text b) {
  return a.size() == b.size() && common_prefix_padded(a, b) == a.size();
}

inline constexpr std::size_t kLongestVarint = 10;

inline char* put_varint(char* to, std::uint64_t number) {
#pragma GCC unroll 1
  while (number >= 0x80) {
    *to++ = static_cast<char>(number | 0x80);
    number >>= 7;
  }
  *to++ = static_cast<char>(number);
  return to;
}

inline std::uint64_t take_varint(const char*& from) {
  std::uint64_t byte = static_cast<unsigned char>(*from++);
  std::uint64_t number = byte;
  for (int shift = 7; byte >= 0x80; shift += 7) {
    byte = static_cast<unsigned char>(*from++);
    number += (byte - 1) << shift;  // The -1 clears the previous byte's continuation bit.
  }
  return number;
}

}  // namespace millrace::detail
