#include <fmt/format.h>

#include <millrace/formats/simple.hpp>

#include "formats/bad_input.hpp"

namespace millrace {

using detail::require_setting;

KeyValueTextInputFormat::KeyValueTextInputFormat(std::string separator, std::string delimiter)
    : separator_(std::move(separator)), lines_(std::move(delimiter)) {
  require_setting(!separator_.empty(),
                  "KeyValueTextInputFormat needs a separator of at least one byte");
}

Framing::Splitting KeyValueTextInputFormat::splitting() const { return lines_.splitting(); }

std::size_t KeyValueTextInputFormat::whole_records(const Block& block, bool at_end) const {
  return lines_.whole_records(block, at_end);
}

void KeyValueTextInputFormat::parse(const Block& block, Records<Text, Text>& records) const {
  thread_local Records<Offset, Text> lines;
  lines.clear();
  lines_.parse(block, lines);
  const Text separator = separator_;
  auto* record = records.extend(lines.size());
  for (const auto& line : lines) {
    const Text text = line.value;
    const std::size_t found =
        separator.size() == 1 ? text.find(separator[0]) : text.find(separator);
    const std::size_t cut = std::min(found, text.size());
    *record++ = {line.offset, text.substr(0, cut),
                 text.substr(std::min(cut + separator.size(), text.size()))};
  }
}

NLineInputFormat::NLineInputFormat(std::size_t lines) : lines_(lines) {
  require_setting(lines > 0, "NLineInputFormat needs at least one line for each split");
}

std::size_t NLineInputFormat::whole_records(const Block& block, bool at_end) const {
  const Text text = block.bytes;
  std::size_t wanted = lines_;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // A CR at the very end may be half of a CRLF.
    const bool lone_return =
        text[i] == '\r' && (i + 1 < text.size() ? text[i + 1] != '\n' : at_end);
    if ((text[i] == '\n' || lone_return) && --wanted == 0) return i + 1;
  }
  return 0;
}

FixedLengthInputFormat::FixedLengthInputFormat(std::size_t length) : length_(length) {
  require_setting(length > 0, "FixedLengthInputFormat needs a record length of at least one byte");
}

std::size_t FixedLengthInputFormat::whole_records(const Block& block, bool /*at_end*/) const {
  return block.bytes.size() - block.bytes.size() % length_;
}

std::optional<std::uint64_t> FixedLengthInputFormat::find_boundary(FileView& /*file*/,
                                                                   const Block& start,
                                                                   std::uint64_t from) const {
  return from + (length_ - (from - start.offset) % length_) % length_;
}

void FixedLengthInputFormat::parse(const Block& block, Records<Offset, Text>& records) const {
  for (std::size_t start = 0; start < block.bytes.size(); start += length_) {
    const std::uint64_t offset = block.offset + start;
    const Text record = block.bytes.substr(start, length_);
    if (record.size() < length_) {
      detail::throw_bad_input(offset,
                              fmt::format("the file ends after {} of this record's {} bytes; it is "
                                          "truncated, or the record length is wrong",
                                          record.size(), length_));
    }
    records.add(offset, static_cast<Offset>(offset), record);
  }
}

std::size_t WholeFileInputFormat::whole_records(const Block& /*block*/, bool /*at_end*/) const {
  return 0;
}

void WholeFileInputFormat::parse(const Block& block, Records<Text, Text>& records) const {
  records.add(0, block.file->native(), block.bytes);
}

}  // namespace millrace
