#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include <millrace/formats/csv.hpp>

#include "base/types/convert_text.hpp"
#include "formats/bad_input.hpp"
#include "formats/csv/framing.hpp"
#include "formats/csv/rows.hpp"

namespace millrace {

namespace detail {
namespace {

/// Leading spaces count, since the values below such a name would have them too.
bool is_spelling_of(Text name, Text column) {
  name = name.substr(0, name.find_last_not_of(' ') + 1);
  return name.size() == column.size() && strncasecmp(name.data(), column.data(), name.size()) == 0;
}

/// The delimiter that a line such as `sep=;` declares.
std::optional<char> declared_delimiter(Text line) {
  if (line.size() == 7 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, 5);
  if (line.size() != 5 || !line.starts_with("sep=") || line.ends_with('"')) return std::nullopt;
  return line.back();
}

/// All but the width of rows. False if that takes more than `bytes`.
bool find_header(Text bytes, bool at_end, const CsvOptions& options, CsvHeader& header) {
  header = {};
  header.dialect = {options.delimiter, options.quoting};
  header.keeps_empty_rows = options.keep_empty_rows;
  const auto line_end = [&](std::size_t from) {
    return std::min(bytes.find_first_of("\r\n", from), bytes.size());
  };
  if (line_end(0) == bytes.size() && bytes.size() <= Text("\"sep=;\"").size() && !at_end)
    return false;
  std::size_t start = 0;
  if (const std::optional<char> declared = declared_delimiter(bytes.substr(0, line_end(0)))) {
    header.dialect.delimiter = *declared;
    start = after_line_end(bytes, line_end(0));
  }
  for (std::size_t line = 0; line < options.skip_lines && start < bytes.size(); ++line) {
    start = after_line_end(bytes, line_end(start));
  }
  while (options.header && header.row.empty() && start < bytes.size()) {
    const CsvEnd end = header.dialect.read_row(bytes, start, header.names);
    if (header.names.size() > kMaxColumns) throw_too_wide(start);
    if (end.kind == CsvEnd::Kind::unclosed && !at_end) return false;
    if (!end.is_sound()) {
      throw_bad_input(0, fmt::format("the CSV header has a misplaced or unclosed quote, or the "
                                     "delimiter is not {:?}",
                                     header.dialect.delimiter));
    }
    const Text row = bytes.substr(start, end.at - start);
    if (row.find_first_not_of(header.dialect.delimiter) != Text::npos) header.row = row;
    start = after_line_end(bytes, end.at);
  }
  if (header.row.empty()) header.names.clear();
  header.header_length = start;
  header.width = header.names.size();
  if (start == kLongestPreamble) {
    throw_bad_input(0, "the CSV header does not end within 2 MiB, which is the limit");
  }
  return at_end || start < bytes.size();
}

}  // namespace
}  // namespace detail

std::span<const std::string> CsvRow::columns() const {
  if (header_ == nullptr) return {};
  return header_->names;
}

std::size_t CsvRow::index_of(Text column) const {
  const auto names = columns();
  if (names.empty()) {
    throw JobError(
        fmt::format("to find the column {:?} by name, give CsvInputFormat the option "
                    "{{.header = true}}",
                    column));
  }
  const bool exact = std::ranges::find(names, column) != names.end();
  const auto matches = [&](Text name) {
    return exact ? name == column : detail::is_spelling_of(name, column);
  };
  const auto found = std::ranges::find_if(names, matches);
  if (found == names.end()) {
    throw JobError(
        fmt::format("no column {:?} in the CSV header {}; check the name, that the "
                    "delimiter is {:?}, and that skip_lines covers any title",
                    column, detail::list_columns(names), header_->dialect.delimiter));
  }
  if (std::any_of(found + 1, names.end(), matches)) {
    throw JobError(fmt::format("the CSV header has several columns {:?}; use an index", column));
  }
  const auto index = static_cast<std::size_t>(found - names.begin());
  if (index >= fields_.size()) throw_no_field(index);
  return index;
}

void CsvRow::convert(std::size_t index, const detail::Layout& layout, void* value) const {
  const Text field = (*this)[index];
  try {
    detail::parse_into(field, layout, value, nullptr);
  } catch (const std::invalid_argument& error) {
    const auto names = columns();
    throw std::invalid_argument(
        fmt::format("column {}: {}",
                    index < names.size() ? detail::excerpt(names[index]) : std::to_string(index),
                    error.what()));
  }
}

void CsvRow::throw_no_field(std::size_t index) const {
  throw JobError(
      fmt::format("this CSV row has {} field(s), so none at index {}; check the row, and the "
                  "delimiter",
                  fields_.size(), index));
}

CsvInputFormat::CsvInputFormat(CsvOptions options) : options_(options) {
  detail::check_delimiter(options.delimiter);
}

std::shared_ptr<const FileState> CsvInputFormat::examine(FileView& file) const {
  const auto header = std::make_shared<detail::CsvHeader>();
  detail::read_start(file, [&](Text bytes, bool at_end) {
    return detail::find_header(bytes, at_end, options_, *header) &&
           header->measure(bytes.substr(header->header_length), at_end);
  });
  return header;
}

std::optional<std::size_t> CsvInputFormat::header_length(Text bytes, bool at_end) const {
  detail::CsvHeader header;
  if (!detail::find_header(bytes, at_end, options_, header)) return std::nullopt;
  return header.header_length;
}

const detail::CsvHeader& CsvInputFormat::header_of(const Block& block) const {
  if (const auto* known = dynamic_cast<const detail::CsvHeader*>(block.state)) return *known;
  // Another format wraps this one, and has called only `header_length`.
  thread_local detail::CsvHeader header;
  detail::find_header(block.header, true, options_, header);
  return header;
}

std::size_t CsvInputFormat::whole_records(const Block& block, bool at_end) const {
  return detail::whole_csv_rows(block, at_end, header_of(block).dialect);
}

std::optional<std::uint64_t> CsvInputFormat::find_boundary(FileView& file, const Block& start,
                                                           std::uint64_t from) const {
  return detail::find_csv_row(file, header_of(start), start.offset, from);
}

void CsvInputFormat::parse(const Block& block, Records<Offset, CsvRow>& records) const {
  const detail::CsvHeader& header = header_of(block);
  std::vector<detail::Rejection> rejections;
  const detail::CsvRows rows(block, header, false, records.storage(), rejections);
  detail::reject_all(block, rejections);
  if (rows.all().empty()) return;

  const std::size_t count = rows.all().back().first + rows.all().back().fields;
  std::string& memory = records.storage();
  // Never so short that it would lie, unaligned, in the string itself.
  memory.resize_and_overwrite((count + 1) * sizeof(Text),
                              [](char*, std::size_t size) { return size; });
  Text* next = std::start_lifetime_as_array<Text>(memory.data(), count);
  auto* record = records.extend(rows.all().size());
  for (const detail::CsvRows::Row& row : rows.all()) {
    const std::size_t fields =
        header.names.empty() ? row.fields : std::min<std::size_t>(row.fields, header.names.size());
    record->offset = block.offset + row.start;
    record->key = static_cast<Offset>(record->offset);
    record->value.fields_ = {next, fields};
    record->value.header_ = &header;
    for (std::size_t i = 0; i < fields; ++i) *next++ = rows.value_of(rows.field(row, i));
    ++record;
  }
}

}  // namespace millrace
