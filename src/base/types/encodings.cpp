// The parts of the codecs that do not depend on a user's types.

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include <millrace/detail/codec/convert.hpp>
#include <millrace/detail/codec/stored_format.hpp>
#include <millrace/detail/codec/writable.hpp>

namespace millrace::detail {

namespace {

constexpr char kEscape = 1;

bool needs_escape(char byte) { return static_cast<unsigned char>(byte) <= kEscape; }

}  // namespace

ViewGuard::~ViewGuard() = default;
Scratch::~Scratch() = default;

std::string& Scratch::take() {
  if (used_ == strings_.size()) strings_.push_back(std::make_unique<std::string>());
  return *strings_[used_++];
}

void append_escaped(Buffer& out, Text text) {
  if (!holds_byte_below(text, kEscape + 1)) {
    out.append(text);
  } else {
    for (const char byte : text) {
      if (needs_escape(byte)) out.push_back(kEscape);
      out.push_back(needs_escape(byte) ? static_cast<char>(byte + 1) : byte);
    }
  }
  out.push_back(0);
}

Text take_escaped(Text& bytes, bool inverted, Scratch& scratch) {
  if (!inverted) {
    const std::size_t end = first_byte_below(bytes, kEscape + 1);
    if (bytes[end] == 0) return std::exchange(bytes, bytes.substr(end + 1)).substr(0, end);
  }
  const char flip = inverted ? '\xff' : '\0';
  const Text escaped = bytes.substr(0, bytes.find(flip));
  bytes.remove_prefix(escaped.size() + 1);

  std::string& text = scratch.take();
  text.clear();
  for (std::size_t i = 0; i < escaped.size(); ++i) {
    const auto byte = static_cast<char>(escaped[i] ^ flip);
    text.push_back(byte == kEscape ? static_cast<char>((escaped[++i] ^ flip) - 1) : byte);
  }
  return text;
}

std::size_t whole_stored_records(Text bytes) {
  const auto has_varint = [&](const char* at) {
    return std::any_of(at, bytes.data() + bytes.size(), [](char c) { return (c & 0x80) == 0; });
  };
  std::size_t whole = 0;
  while (whole < bytes.size()) {
    const bool near_end = bytes.size() - whole < 2 * kLongestVarint;
    const char* at = &bytes[whole];
    std::size_t size = 0;
    for (int length = 0; length < 2; ++length) {
      if (near_end && !has_varint(at)) return whole;
      size += take_varint(at);
    }
    const std::size_t end = static_cast<std::size_t>(at - bytes.data()) + size;
    if (end > bytes.size()) break;
    whole = end;
  }
  return whole;
}

std::size_t writable_size_of_long_text(std::size_t size) noexcept {
  return size + 1 + (static_cast<std::size_t>(std::bit_width(size)) + 7) / 8;
}

void throw_narrowing(const std::string& number, std::size_t bits, bool is_signed) {
  throw std::range_error(fmt::format("{} does not fit the {} {}-bit type it is written as", number,
                                     is_signed ? "signed" : "unsigned", bits));
}

void throw_too_large(long double number, std::size_t bits) {
  throw std::range_error(
      fmt::format("{:g} does not fit the {}-bit floating type it is written as", number, bits));
}

void throw_rounded(const std::string& number, std::size_t bits) {
  throw std::range_error(
      fmt::format("{} would be rounded in the {}-bit floating type it is written as; declare an "
                  "integer, or cast it",
                  number, bits));
}

}  // namespace millrace::detail
