#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

/// Makes a struct a key or value type: `struct Point { int x, y; MILLRACE_FIELDS(x, y) };`.
/// It sorts, hashes and prints as the tuple of the fields named.
#define MILLRACE_FIELDS(...)                               \
  auto millrace_fields() { return std::tie(__VA_ARGS__); } \
  auto millrace_fields() const { return std::tie(__VA_ARGS__); }

namespace millrace {

/// Bytes that someone else owns; usually UTF-8. Declare `std::string` to keep them.
using Text = std::string_view;

/// Where a record starts in its file, in bytes after decompression and decoding.
using Offset = std::int64_t;

/// No value. A `Null` key or value is printed without its separator.
struct Null {
  friend auto operator<=>(Null, Null) = default;
};

/// A key, or a field of one, that sorts from largest to smallest. Hashes and prints as `T`.
template <class T>
struct Descending {
  using Type = T;

  Descending() = default;
  Descending(T initial) : value(std::move(initial)) {}  // NOLINT(*-explicit-*): stands in for a T
  operator const T&() const { return value; }           // NOLINT(*-explicit-*)

  friend bool operator==(const Descending&, const Descending&) = default;
  friend auto operator<=>(const Descending& a, const Descending& b) { return b.value <=> a.value; }

  T value{};
};

/// How hooks take a `T`: numbers, `Text` and `Null` by value, all else by const reference.
template <class T>
using Param =
    std::conditional_t<std::is_arithmetic_v<T> || std::same_as<T, Text> || std::same_as<T, Null>, T,
                       const T&>;

}  // namespace millrace
