#include <cstring>

#include <millrace/input_format.hpp>

#include "engine/input/scan.hpp"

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

/// Adds the lines that have an end; returns where the rest starts.
std::size_t add_lines(const Block& given, Lines& lines) {
  const Block block = given;  // A copy, which the stores below cannot alias.
  const Text text = block.bytes;
  detail::LineEnds positions;  // NOLINT(*-member-init): filled before use
  std::size_t start = 0;
  for (std::size_t base = 0; base < text.size(); base += detail::kStretch) {
    const std::size_t count =
        detail::find_line_ends(text.substr(base, detail::kStretch), positions);
    Lines::Record* const room = lines.extend(count);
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

std::shared_ptr<const detail::IndexedFormat> Framing::indexed(FileView& /*file*/) const {
  return nullptr;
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
    *records.extend(1) = line_of(block, start, end);
  };
  const std::size_t rest = delimiter_.empty() ? add_lines(block, records)
                                              : for_each_delimited(block.bytes, delimiter_, add);
  if (rest < block.bytes.size()) add(rest, block.bytes.size());
  if (block.follows_byte_order_mark && !records.empty()) records[0].key = 0;
}

}  // namespace millrace
