// Chooses how to read each file of a table.

#include <strings.h>

#include <algorithm>

#include "formats/bad_input.hpp"
#include "formats/csv/header.hpp"
#include "formats/table/parquet_part.hpp"
#include "formats/table/schema.hpp"

namespace millrace::detail {

namespace {

using FileKind = millrace::TableOptions::Kind;

constexpr std::size_t kHeadSize = 4096;

FileKind kind_of_text(FileView& file) {
  const std::string suffix = std::filesystem::path(file.name).extension();
  const auto is = [&](const char* other) { return ::strcasecmp(suffix.c_str(), other) == 0; };
  if (is(".csv") || is(".tsv") || is(".tab")) return FileKind::delimited;
  if (is(".jsonl") || is(".ndjson") || is(".json")) return FileKind::jsonl;
  if (is(".parquet")) return FileKind::parquet;
  const Text head = file.read(0, kHeadSize);
  const std::size_t first = head.find_first_not_of(" \t\r\n");
  return first != Text::npos && head[first] == '{' ? FileKind::jsonl : FileKind::delimited;
}

const TableFile& file_of(const Block& block) {
  require_setting(block.state != nullptr, "a format that wraps a table must pass on examine");
  return static_cast<const TableFile&>(*block.state);
}

}  // namespace

std::size_t TableFile::whole_records(const Block& block, bool at_end) const {
  return TextInputFormat().whole_records(block, at_end);
}

std::optional<std::uint64_t> TableFile::find_boundary(FileView& file, std::uint64_t /*first*/,
                                                      std::uint64_t from) const {
  for (const std::size_t size : {kHeadSize, 256 * kHeadSize}) {
    const std::size_t end = file.read(from - 1, size).find('\n');
    if (end != Text::npos) return from + end;
  }
  return std::nullopt;
}

TableReader::TableReader(const Layout& row, const millrace::TableOptions& options)
    : row_(&row), options_(Schema(row, options, nullptr).options) {}
TableReader::TableReader(const TableReader& other) = default;
TableReader& TableReader::operator=(const TableReader& other) = default;
TableReader::~TableReader() = default;

std::shared_ptr<const FileState> TableReader::examine(FileView& file) const {
  Schema schema(*row_, options_, file.configuration);
  const FileKind kind =
      schema.options.kind == FileKind::automatic ? kind_of_text(file) : schema.options.kind;
  if (kind == FileKind::parquet) {
    throw JobError("this is not a Parquet file, as it does not start with PAR1; if it is text, " +
                   option_hint("kind"));
  }
  return kind == FileKind::jsonl ? open_json_lines(std::move(schema))
                                 : open_delimited(file, std::move(schema));
}

std::shared_ptr<const IndexedFormat> TableReader::indexed(FileView& file) const {
  // The byte after the magic number starts a Thrift struct, and is in no text.
  const Text head = file.read(0, 5);
  if (head.size() < 5 || !head.starts_with("PAR1") || head[4] < 0x10 || head[4] >= ' ')
    return nullptr;
  return parquet_format(Schema(*row_, options_, file.configuration));
}

std::size_t TableReader::whole_records(const Block& block, bool at_end) {
  return file_of(block).whole_records(block, at_end);
}

std::optional<std::uint64_t> TableReader::find_boundary(FileView& file, const Block& start,
                                                        std::uint64_t from) {
  return file_of(start).find_boundary(file, start.offset, from);
}

void TableReader::read(const Block& block, RowSink& rows) { file_of(block).read(block, rows); }

}  // namespace millrace::detail
