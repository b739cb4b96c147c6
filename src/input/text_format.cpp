#include <array>
#include <bit>
#include <cstring>

#include <millrace/input_format.hpp>

#include "input/scan.hpp"

namespace millrace {

namespace {

using Lines = Records<Offset, Text>;

/// Unlike `rfind`, `memrchr` is vectorised.
std::size_t length_through_last(Text text, char byte) {
  const void* last = text.empty() ? nullptr : memrchr(text.data(), byte, text.size());
  return last == nullptr
             ? 0
             : static_cast<std::size_t>(static_cast<const char*>(last) + 1 - text.data());
}

/// Calls `visit(start, end)` for each record that a delimiter ends; returns where the rest starts.
template <class Visit>
std::size_t for_each_delimited(Text text, Text delimiter, Visit visit) {
  std::size_t start = 0;
  for (std::size_t end = 0; (end = text.find(delimiter, start)) != Text::npos;) {
    visit(start, end);
    start = end + delimiter.size();
  }
  return start;
}

Lines::Record line_of(const Block& block, std::size_t start, std::size_t end) {
  const std::uint64_t offset = block.offset + start;
  return {offset, static_cast<Offset>(offset), {block.bytes.data() + start, end - start}};
}

constexpr std::size_t kStretch = 4096;
constexpr std::size_t kAtOnce = 4;
using Positions = std::array<std::uint32_t, kStretch + kAtOnce>;

/// Lists the LF and CR bytes in a stretch of text, and returns how many there are.
std::size_t find_line_ends(Text stretch, Positions& positions) {
  std::array<std::uint64_t, kStretch / 64> words;  // NOLINT(*-member-init): filled next
  detail::mark_line_ends(stretch, words.data());
  std::size_t count = 0;
  for (std::uint32_t base = 0; base < stretch.size(); base += 64) {
    std::uint64_t bits = words[base / 64];
    // A fixed number of steps, wanted or not, since a loop per bit would be mispredicted.
    do {
      for (std::size_t step = 0; step < kAtOnce; ++step) {
        constexpr std::uint64_t kNeverZero = std::uint64_t{1} << 63;
        positions[count] = base + static_cast<std::uint32_t>(__builtin_ctzll(bits | kNeverZero));
        count += bits != 0 ? 1 : 0;
        bits &= bits - 1;
      }
    } while (bits != 0);
  }
  return count;
}

/// Adds the lines that have an end; returns where the rest starts.
std::size_t add_lines(const Block& given, Lines& lines) {
  const Block block = given;  // A copy, which the stores below cannot alias.
  const Text text = block.bytes;
  Positions positions;  // NOLINT(*-member-init): filled before use
  std::size_t start = 0;
  for (std::size_t base = 0; base < text.size(); base += kStretch) {
    const std::size_t count = find_line_ends(text.substr(base, kStretch), positions);
    const std::span<Lines::Record> room = lines.extend(count);
    std::size_t added = 0;
    for (const std::uint32_t position : std::span(positions.data(), count)) {
      const std::size_t end = base + position;
      if (end < start) continue;  // The LF of a CRLF.
      room[added++] = line_of(block, start, end);
      start = end + 1;
      if (text[end] == '\r' && start < text.size() && text[start] == '\n') ++start;
    }
    lines.drop_last(count - added);
  }
  return start;
}

}  // namespace

std::size_t Framing::whole_records(const Block& block, bool at_end) const {
  const Text text = block.bytes;
  if (at_end) return text.size();
  if (const std::size_t length = length_through_last(text, '\n')) return length;
  // A CR at the very end may be half of a CRLF.
  return length_through_last(text.substr(0, text.size() - 1), '\r');
}

Framing::Splitting TextInputFormat::splitting() const {
  // A delimiter such as "++" can only be told from its own overlap by reading from the start.
  return delimiter_.empty() ? Splitting::at_line_ends : Splitting::from_start;
}

std::size_t TextInputFormat::whole_records(const Block& block, bool at_end) const {
  if (delimiter_.empty()) return Framing::whole_records(block, at_end);
  return for_each_delimited(block.bytes, delimiter_, [](std::size_t, std::size_t) {});
}

void TextInputFormat::parse(const Block& block, Lines& records) const {
  const auto add = [&](std::size_t start, std::size_t end) {
    records.extend(1).front() = line_of(block, start, end);
  };
  const std::size_t rest = delimiter_.empty() ? add_lines(block, records)
                                              : for_each_delimited(block.bytes, delimiter_, add);
  if (rest < block.bytes.size()) add(rest, block.bytes.size());
  if (block.follows_byte_order_mark && !records.all().empty()) records.front().key = 0;
}

}  // namespace millrace
