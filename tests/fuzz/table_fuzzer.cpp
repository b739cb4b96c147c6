// libFuzzer's target for the parsers that we wrote: `./dev fuzz`. The first byte chooses one.

#include <chrono>
#include <cstdlib>

#include <millrace/detail/buffer.hpp>
#include <millrace/error.hpp>
#include <millrace/formats/table.hpp>

#include "base/types/quick_numbers.hpp"
#include "formats/csv/dialect.hpp"
#include "formats/csv/scan.hpp"

namespace millrace {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

struct Row {
  std::optional<Text> a;
  std::optional<double> b;
  std::optional<std::int16_t> c;
  RawRecord raw;
  MILLRACE_FIELDS(a, b, c, raw)
};

struct NestedRow {
  std::optional<Row> d;
  std::optional<std::vector<Text>> e;
  MILLRACE_FIELDS(d, e)
};

struct MemoryFile final : FileView {
  Text read(std::uint64_t offset, std::size_t size) override {
    return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), size);
  }
  Text bytes;
};

struct IgnoreBadRecords final : detail::BadRecordSink {
  void set_aside(std::uint64_t /*offset*/, const std::string& /*problem*/) override {}
};

/// Reads a file whole and then in two splits, which must give rows at the same offsets.
template <class Format>
void read_file(const Format& format, Text bytes) {
  MemoryFile file;
  file.bytes = bytes;
  const auto state = format.examine(file);
  IgnoreBadRecords ignored;
  const auto block_of = [&](std::size_t start, std::size_t end) {
    return Block{.bytes = bytes.substr(start, end - start),
                 .offset = start,
                 .header = bytes.substr(0, state->header_length),
                 .memory = std::size_t{8} << 20,
                 .state = state.get(),
                 .bad_records = &ignored};
  };
  const auto offsets = [&](std::size_t start, std::size_t end) {
    std::vector<std::uint64_t> found;
    while (start < end) {
      const std::size_t length = format.whole_records(block_of(start, end), true);
      Records<Offset, typename Format::Value> records;
      format.parse(block_of(start, start + length), records);
      for (const auto& record : records) found.push_back(record.offset);
      start += length;
    }
    return found;
  };
  const std::size_t first = state->header_length;
  const auto whole = offsets(first, bytes.size());
  const auto cut =
      format.find_boundary(file, block_of(first, first), (first + bytes.size()) / 2 + 1);
  if (!cut) return;
  auto halves = offsets(first, *cut);
  halves.append_range(offsets(*cut, bytes.size()));
  require(halves == whole);
}

/// Where the SIMD scan does not decline, it finds the fields that the plain one does.
void compare_scans(Text text) {
  detail::CsvScan scan;
  detail::Buffer fast;
  if (!detail::scan_csv(text, ',', scan, &fast) || scan.ends_in_quotes) return;
  std::string plain;
  for (std::size_t start = 0; start < text.size();) {
    const detail::CsvEnd end = detail::CsvDialect().end_of_row(text, start, [&](std::size_t at) {
      if (at < text.size())
        plain.append_range(std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(at)));
    });
    require(end.is_sound());
    start = detail::after_line_end(text, end.at);
  }
  require(plain == fast.view());
}

template <class T>
std::optional<T> parsed(Text text, const Notation& notation = {}) {
  try {
    return parse<T>(text, notation);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

void convert(Text text) {
  if (std::int64_t number = 0; detail::quick_number(text, number))
    require(parsed<std::int64_t>(text) == number);
  if (double number = 0; detail::quick_number(text, number))
    require(parsed<double>(text) == number);
  parsed<std::uint8_t>(text, {.decimal = ','});
  parsed<std::chrono::sys_time<std::chrono::nanoseconds>>(text);
  parsed<std::chrono::year_month_day>(text, {.dates = "%d %b %Y"});
}

void fuzz(unsigned choice, Text text) {
  const auto quoting = static_cast<Quoting>(choice >> 3 & 3);
  const bool header = (choice & 32) == 0;
  switch (choice % 8) {
    case 0:
      return compare_scans(text);
    case 1:
      return convert(text);
    case 2:
      return read_file(CsvInputFormat({.header = header, .quoting = quoting}), text);
    case 3:
      return read_file(TableInputFormat<NestedRow>({.kind = TableOptions::Kind::jsonl}), text);
    default:
      return read_file(TableInputFormat<Row>({.quoting = quoting, .header = header}), text);
  }
}

}  // namespace
}  // namespace millrace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  std::vector<char> padded(size + millrace::detail::kPadding, '"');
  std::copy_n(data, size, padded.begin());
  try {
    millrace::fuzz(data[0], {padded.data() + 1, size - 1});
  } catch (const millrace::JobError&) {  // NOLINT(bugprone-empty-catch): bad input may be refused
  }
  return 0;
}
