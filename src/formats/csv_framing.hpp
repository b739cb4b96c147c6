#pragma once

// Where a CSV file's header and rows end, found without cutting any field.

#include <optional>

#include <millrace/formats/csv.hpp>

namespace millrace::detail {

/// What stands above a file's first row of data.
struct CsvPreamble {
  char delimiter;
  Text names;  ///< The header row, if there is one.
  std::size_t length;
};

/// Nothing if that takes more than `bytes`.
std::optional<CsvPreamble> find_csv_preamble(Text bytes, bool at_end, const CsvOptions& options);

/// The first line end outside quotes, or `npos`.
std::size_t first_csv_row_end(Text text);

/// As `Framing::whole_records`. It throws at a misplaced quote, since every row boundary after one
/// is in doubt; so the first such fault in a file is always the one reported.
std::size_t whole_csv_rows(const Block& block, bool at_end, char delimiter);

}  // namespace millrace::detail
