#pragma once

// Tables: one struct reads CSV, TSV, JSON Lines and Parquet.

#include <millrace/formats/csv.hpp>
#include <millrace/input_format.hpp>
#include <millrace/parse.hpp>

namespace millrace {

/// What a file cannot say for itself. `-D millrace.table.NAME=VALUE` outranks each.
struct TableOptions {
  enum class Kind : std::uint8_t { automatic, delimited, jsonl, parquet };

  /// By default each file's own, from its suffix or its first bytes.
  Kind kind = Kind::automatic;
  /// By default the one of `,` `;` tab `|` under which a row holds all the names.
  char delimiter = 0;
  Quoting quoting = Quoting::automatic;
  /// Without one, the fields take the first columns in order.
  bool header = true;
  /// Also map rows that are only delimiters and spaces, as spreadsheets save a blank row.
  bool keep_empty_rows = false;
  // As in `Notation`.
  char decimal = 0;
  std::string dates{};
  std::string missing{};
  /// Pairs of a field and the column that it takes, where their names differ.
  std::vector<std::pair<std::string, std::string>> columns{};
};

namespace detail {

/// Records of a type that only a `Layout` describes.
class RowSink {
 public:
  /// Where the members of the first record are, and the bytes from one record to the next.
  struct Rows {
    std::uint64_t* offset;
    Offset* key;
    void* row;
    std::size_t stride;
  };

  virtual ~RowSink() = default;
  /// Adds `count` records, at least one. They may hold earlier rows.
  virtual Rows extend(std::size_t count) = 0;
  /// Removes those of them that have these indexes, which ascend.
  virtual void remove(std::span<const std::size_t> indexes) = 0;
  virtual std::string& storage() = 0;
};

/// All of a `TableInputFormat` that does not depend on its type.
class TableReader {
 public:
  TableReader(const Layout& row, const millrace::TableOptions& options);
  TableReader(const TableReader& other);
  TableReader& operator=(const TableReader& other);
  ~TableReader();

  [[nodiscard]] std::shared_ptr<const FileState> examine(FileView& file) const;
  [[nodiscard]] std::shared_ptr<const IndexedFormat> indexed(FileView& file) const;
  static std::size_t whole_records(const Block& block, bool at_end);
  static std::optional<std::uint64_t> find_boundary(FileView& file, const Block& start,
                                                    std::uint64_t from);
  static void read(const Block& block, RowSink& rows);

 private:
  const Layout* row_;
  millrace::TableOptions options_;
};

}  // namespace detail

/// Rows of CSV, TSV, JSON Lines and Parquet files as a struct, whose `MILLRACE_FIELDS` name the
/// columns to convert. A name matches whatever its case, spaces, `_` and `-`. The key is a row's
/// offset, or in Parquet its index. `Text` fields last for the call of `map`.
template <class Row>
class TableInputFormat final : public InputFormat<Offset, Row> {
  static_assert(
      requires { Row::millrace_names(); },
      "A table's row is a struct whose MILLRACE_FIELDS name its columns.");
  static_assert(detail::Storable<Row>,
                "A table's fields are text, numbers, bool, dates and times, or optionals, vectors "
                "and MILLRACE_FIELDS structs of these.");

 public:
  explicit TableInputFormat(const TableOptions& options = {})
      : reader_(detail::kLayout<Row, detail::Use::filling>, options) {}

  [[nodiscard]] Framing::Splitting splitting() const override {
    return Framing::Splitting::at_boundaries;
  }
  [[nodiscard]] std::shared_ptr<const FileState> examine(FileView& file) const override {
    return reader_.examine(file);
  }
  [[nodiscard]] std::shared_ptr<const detail::IndexedFormat> indexed(
      FileView& file) const override {
    return reader_.indexed(file);
  }
  [[nodiscard]] std::size_t whole_records(const Block& block, bool at_end) const override {
    return detail::TableReader::whole_records(block, at_end);
  }
  [[nodiscard]] std::optional<std::uint64_t> find_boundary(FileView& file, const Block& start,
                                                           std::uint64_t from) const override {
    return detail::TableReader::find_boundary(file, start, from);
  }
  void parse(const Block& block, Records<Offset, Row>& records) const override {
    Sink sink(records);
    detail::TableReader::read(block, sink);
  }

 private:
  class Sink final : public detail::RowSink {
   public:
    explicit Sink(Records<Offset, Row>& records) : records_(records) {}

    Rows extend(std::size_t count) override {
      added_ = records_.extend(count);
      return {&added_->offset, &added_->key, &added_->value, sizeof *added_};
    }
    void remove(std::span<const std::size_t> indexes) override {
      std::size_t removed = 0;
      for (std::size_t i = 0; added_ + i != records_.end(); ++i) {
        if (removed < indexes.size() && indexes[removed] == i) {
          ++removed;
        } else if (removed > 0) {
          added_[i - removed] = std::move(added_[i]);
        }
      }
      records_.drop_last(removed);
    }
    std::string& storage() override { return records_.storage(); }

   private:
    Records<Offset, Row>& records_;
    Records<Offset, Row>::Record* added_ = nullptr;
  };

  detail::TableReader reader_;
};

}  // namespace millrace
