#pragma once

#include <charconv>
#include <optional>

#include <millrace/types.hpp>

namespace millrace::streaming {

inline Text trimmed(Text text) {
  constexpr Text kSpace = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  return text.empty() ? text : text.substr(text.find_first_not_of(kSpace));
}

/// All of `text` as a number, which as in Java may have a plus sign.
template <class Number>
std::optional<Number> parse_number(Text text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace millrace::streaming
