#pragma once

// Keys and values as Hadoop's TextOutputFormat prints them.

#include <millrace/detail/buffer.hpp>
#include <millrace/detail/codec/shapes.hpp>

namespace millrace::detail {

void print_integer(Buffer& out, std::int64_t number);
void print_integer(Buffer& out, std::uint64_t number);
void print_float(Buffer& out, float number);
void print_float(Buffer& out, double number);
/// As ISO 8601, in UTC. A `tick` is so many nanoseconds.
void print_time(Buffer& out, std::int64_t ticks, std::int64_t tick);
void print_separator(Buffer& out, Text separator);
void refuse_line_ends(Text printed_key);

/// A number below 1e8, with no branch on how many digits it has: it is halved into two lanes of
/// four digits, four of two and eight of one. It stores eight bytes, and returns the end of the
/// digits.
inline char* put_eight_digits(char* at, std::uint64_t number) {
  const std::uint64_t fours = number / 10'000 | number % 10'000 << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007f0000007f;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
  const std::uint64_t digits = tens | (twos - 10 * tens) << 8;
  const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  const std::uint64_t text = (digits + 0x3030303030303030) >> 8 * zeros;
  std::memcpy(at, &text, sizeof text);
  return at + 8 - zeros;
}

template <class T>
void print(Buffer& out, const T& value) {
  if constexpr (std::same_as<T, bool>) {
    out.append(value ? "true" : "false");
  } else if constexpr (std::same_as<T, char>) {
    out.push_back(value);
  } else if constexpr (std::integral<T>) {
    using Widest = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    const auto bits = static_cast<std::uint64_t>(+value);
    if (bits < 10) return out.push_back(static_cast<char>('0' + bits));  // As most counts are.
    if (bits >= 100'000'000) return print_integer(out, Widest{value});
    out.end_at(put_eight_digits(out.room(8), bits));
  } else if constexpr (Float<T>) {
    print_float(out, value);
  } else if constexpr (String<T>) {
    out.append(value);
  } else if constexpr (std::same_as<T, Sum>) {
    print_float(out, value.value());
  } else if constexpr (Time<T>) {
    print_time(out, ticks_of(value), kTick<T>);
  } else if constexpr (Optional<T>) {
    if (value) print(out, *value);
  } else if constexpr (Reversed<T>) {
    print(out, value.value);
  } else if constexpr (Vector<T>) {
    bool first = true;
    for (const typename T::value_type& element : value) {
      if (!std::exchange(first, false)) out.push_back('\t');
      print(out, element);
    }
  } else if constexpr (Composite<T>) {
    for_each_field(value, [&](const auto& field, std::size_t index) {
      if (index > 0) out.push_back('\t');
      print(out, field);
    });
  }
}

/// It looks at the value, as a load from the bytes just printed would stall.
template <class T>
bool may_print_line_end([[maybe_unused]] const T& value) {
  if constexpr (String<T>) {
    return holds_byte_below(value, '\r' + 1);
  } else if constexpr (Optional<T>) {
    return value && may_print_line_end(*value);
  } else if constexpr (Reversed<T>) {
    return may_print_line_end(value.value);
  } else if constexpr (Composite<T>) {
    bool found = false;
    for_each_field(value, [&](const auto& field, auto) { found |= may_print_line_end(field); });
    return found;
  } else {
    return Vector<T> || std::same_as<T, char>;
  }
}

/// With `is_read_back`, it throws if the line would read as two records.
template <class K, class V>
inline void print_line(Buffer& out, const K& key, Text separator, const V& value,
                       bool is_read_back) {
  constexpr bool kHasKey = !std::same_as<K, Null>;
  constexpr bool kHasValue = !std::same_as<V, Null>;
  [[maybe_unused]] const std::size_t start = out.size();
  print(out, key);
  if constexpr (kHasKey && kHasValue) {
    if (may_print_line_end(key) && is_read_back) [[unlikely]] {
      refuse_line_ends({out.data() + start, out.end()});
    }
    separator.size() == 1 ? out.push_back(separator[0]) : print_separator(out, separator);
  }
  print(out, value);
  if constexpr (kHasKey || kHasValue) out.push_back('\n');
}

}  // namespace millrace::detail
