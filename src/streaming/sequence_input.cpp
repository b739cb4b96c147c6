#include "streaming/sequence_input.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include <millrace/detail/codec/print.hpp>

#include "base/io/content.hpp"
#include "formats/bad_input.hpp"
#include "formats/sequence_cursor.hpp"
#include "formats/sequence_header.hpp"

namespace millrace::streaming {
namespace {

using detail::Writable;

/// The C++ type that the next class in a header is read as. The header's own check reports a class
/// that is unknown or cut off.
Writable next_type(detail::SequenceCursor& cursor) {
  const auto known =
      std::ranges::find(detail::kWritableClasses, cursor.text(), &detail::WritableClass::name);
  return known == detail::kWritableClasses.end() ? Writable::text : known->read_as;
}

template <class T>
Text printed_number(const detail::Datum& datum, std::string& out) {
  thread_local detail::Buffer digits;
  digits.clear();
  detail::print(digits, datum.as<T>());
  return out = digits.view();
}

Text printed(Writable type, const detail::Datum& datum, bool bytes_in_hex,
             Records<Text, Text>& records) {
  using enum Writable;
  switch (type) {
    case null:
      return "(null)";
    case boolean:
      return datum.bits != 0 ? "true" : "false";
    case int8:
      return printed_number<std::int8_t>(datum, records.storage());
    case int16:
      return printed_number<std::int16_t>(datum, records.storage());
    case int32:
    case vint32:
      return printed_number<std::int32_t>(datum, records.storage());
    case int64:
    case vint64:
      return printed_number<std::int64_t>(datum, records.storage());
    case float32:
      return printed_number<float>(datum, records.storage());
    case float64:
      return printed_number<double>(datum, records.storage());
    case bytes:
    case text:
      break;
  }
  if (type == text || !bytes_in_hex) return datum.text;
  const std::span octets(reinterpret_cast<const std::uint8_t*>(datum.text.data()),
                         datum.text.size());
  return records.storage() = fmt::format("{:02x}", fmt::join(octets, " "));
}

void parse_lines(Block block, Records<Text, Text>& records) {
  constexpr Text kByteOrderMark = "\xEF\xBB\xBF";
  if (block.offset == 0 && block.bytes.starts_with(kByteOrderMark)) {
    block.bytes.remove_prefix(block.offset = kByteOrderMark.size());
    block.follows_byte_order_mark = true;
  }
  Records<Offset, Text> lines;
  TextInputFormat().parse(block, lines);
  for (const auto& line : lines) {
    records.add(line.offset, records.storage() = std::to_string(line.key), line.value);
  }
}

}  // namespace

std::optional<std::size_t> AnySequenceFileInputFormat::header_length(Text bytes,
                                                                     bool at_end) const {
  if (bytes.size() < detail::kSequenceMagic.size() && !at_end) return std::nullopt;
  std::optional<std::size_t> length = 0;
  detail::WritablePair types{Writable::int64, Writable::text};
  if (!variant_.reads_lines_too || detail::is_sequence_file(bytes)) {
    if (bytes.starts_with(detail::kSequenceMagic)) {
      detail::SequenceCursor cursor(bytes.substr(detail::kSequenceMagic.size()), 0);
      types = {next_type(cursor), next_type(cursor)};
    }
    length = detail::sequence_header_length(bytes, at_end, types);
    if (!length) return length;
    types = detail::SequenceHeader(bytes.substr(0, *length)).types;
  }
  if (variant_.needs_text && (types.key != Writable::text || types.value != Writable::text)) {
    detail::throw_bad_input(0,
                            "IdentityMapper would keep these keys and values in types other than "
                            "Text, which is not supported; give -mapper cat to make them text");
  }
  return length;
}

std::size_t AnySequenceFileInputFormat::whole_records(const Block& block, bool at_end) const {
  return block.header.empty() ? Framing::whole_records(block, at_end)
                              : detail::whole_sequence_records(block, at_end);
}

void AnySequenceFileInputFormat::parse(const Block& block, Records<Text, Text>& records) const {
  if (block.header.empty()) return parse_lines(block, records);
  const detail::WritablePair types = detail::SequenceHeader(block.header).types;
  constexpr std::size_t kRecordSize = sizeof(Records<Text, Text>::Record) + 2 * sizeof(std::string);
  detail::read_sequence_records(
      block, kRecordSize, records.scratch(),
      [&](std::uint64_t offset, const detail::Datum& key, const detail::Datum& value) {
        records.add(offset, printed(types.key, key, variant_.bytes_in_hex, records),
                    printed(types.value, value, variant_.bytes_in_hex, records));
      });
}

}  // namespace millrace::streaming
