#pragma once

#include <memory>

#include <millrace/input_format.hpp>

namespace millrace {

namespace detail {
struct CsvColumns;
class CsvParser;
}  // namespace detail

/// The fields of one row, unquoted. Like a `Text` argument, they last for the call of `map`.
class CsvRow {
 public:
  /// Counts from zero. Throws if the row is shorter.
  [[nodiscard]] Text operator[](std::size_t index) const {
    if (index >= fields_.size()) throw_no_field(index);
    return fields_[index];
  }
  /// Throws unless this file's header has exactly one such column. Where none is spelled exactly
  /// so, ASCII case and trailing spaces are ignored.
  [[nodiscard]] Text operator[](Text column) const;

  /// The names in this file's header; empty without one.
  [[nodiscard]] std::span<const std::string> columns() const;

  [[nodiscard]] std::size_t size() const { return fields_.size(); }
  [[nodiscard]] auto begin() const { return fields_.begin(); }
  [[nodiscard]] auto end() const { return fields_.end(); }

 private:
  friend class detail::CsvParser;

  [[noreturn]] void throw_no_field(std::size_t index) const;

  std::vector<Text> fields_;
  std::shared_ptr<const detail::CsvColumns> columns_;
};

struct CsvOptions {
  /// The first row of each file names its columns, and every row must have that many fields.
  bool header = false;
  /// A first line such as Excel's `sep=;` overrides it for that file.
  char delimiter = ',';
  /// Lines above the table in each file, such as a title.
  std::size_t skip_lines = 0;
  /// Also map rows that are only delimiters and spaces, as spreadsheets save a blank row.
  bool keep_empty_rows = false;
};

/// Rows of RFC 4180 CSV, keyed by offset. A quoted field may hold delimiters, line ends and doubled
/// quotes; a quote anywhere else fails the job. Spaces are data, and blank lines are skipped.
class CsvInputFormat : public InputFormat<Offset, CsvRow> {
 public:
  explicit CsvInputFormat(CsvOptions options = {});

  [[nodiscard]] Splitting splitting() const override { return Splitting::from_start; }
  [[nodiscard]] std::optional<std::size_t> header_length(Text bytes, bool at_end) const override;
  [[nodiscard]] std::size_t whole_records(const Block& block, bool at_end) const override;
  void parse(const Block& block, Records<Offset, CsvRow>& records) const override;

 private:
  CsvOptions options_;
};

}  // namespace millrace
