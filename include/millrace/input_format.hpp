#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include <millrace/detail/codec/key_codec.hpp>
#include <millrace/types.hpp>

namespace millrace {

class Configuration;

namespace detail {

class IndexedFormat;

class BadRecordSink {
 public:
  virtual ~BadRecordSink() = default;
  virtual void set_aside(std::uint64_t offset, const std::string& problem) = 0;
};

}  // namespace detail

/// A file that a format may look into.
class FileView {
 public:
  virtual ~FileView() = default;
  /// Fewer bytes only at the end of the file. They last until the next call.
  virtual Text read(std::uint64_t offset, std::size_t size) = 0;

  Text name;  ///< Without any suffix of compression.
  /// The job's; null for a file that an earlier step of the program wrote.
  const Configuration* configuration = nullptr;
};

/// What a format has learnt from the start of one file. Subclass it to hold more.
struct FileState {
  virtual ~FileState() = default;
  std::size_t header_length = 0;
};

/// Some whole records of one file, usually about 64 KiB of them. An empty file gives one empty
/// block. The bytes last until the mapper has seen the records made from them.
struct Block {
  Text bytes;
  std::uint64_t offset = 0;  ///< Of `bytes` in the file, after decompression and decoding.
  Text header;               ///< What `header_length` took off the start of the file.
  const std::filesystem::path* file = nullptr;
  std::size_t memory = 0;  ///< The most bytes that a format which decompresses may expand it to.
  bool follows_byte_order_mark = false;  ///< If so, Hadoop puts its first record at offset 0.
  const FileState* state = nullptr;      ///< What `examine` gave for the file.
  bool is_cut = false;  ///< The split ends at an answer of `find_boundary`, before the file does.
  detail::BadRecordSink* bad_records = nullptr;

  /// For `parse` to report a record that it leaves out. Throws, unless the job may still set bad
  /// records aside.
  void reject(std::uint64_t record_offset, const std::string& problem) const;
};

/// The records that an input format finds in a block.
template <class K, class V>
class Records {
 public:
  struct Record {
    std::uint64_t offset;
    K key;
    V value;
  };

  /// `offset` is where the record starts in its file, for error messages. Views in `key` and
  /// `value` must point into the block, or into what `storage` returned.
  void add(std::uint64_t offset, K key, V value) {
    Record& record = *extend(1);
    record.offset = offset;
    record.key = std::move(key);
    record.value = std::move(value);
  }

  /// Adds `count` records for the caller to fill in, and gives the first.
  Record* extend(std::size_t count) {
    size_ += count;
    if (size_ > records_.size()) records_.resize(size_ + size_ / 2);
    return records_.data() + size_ - count;
  }

  Record& operator[](std::size_t index) { return records_[index]; }
  void drop_last(std::size_t count) { size_ -= count; }

  /// An empty string that lasts as long as the records, for text that the block lacks verbatim.
  std::string& storage() {
    std::string& text = scratch_.take();
    text.clear();
    return text;
  }

  [[nodiscard]] const Record* begin() const { return records_.data(); }
  [[nodiscard]] const Record* end() const { return records_.data() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] detail::Scratch& scratch() { return scratch_; }
  void clear() {
    size_ = 0;
    scratch_.clear();
  }

 private:
  std::vector<Record> records_;
  std::size_t size_ = 0;
  detail::Scratch scratch_;
};

/// How a format's files divide into records. The defaults describe lines of text.
class Framing {
 public:
  enum class Splitting {
    at_line_ends,     ///< Any line end is a record boundary, so threads can start anywhere.
    from_start,       ///< One thread finds boundaries with `whole_records`; all of them map.
    block_per_split,  ///< Each answer of `whole_records` is a split, with a mapper of its own.
    at_boundaries,    ///< Threads start where `find_boundary` says; a pipe is read `from_start`.
  };

  virtual ~Framing() = default;

  [[nodiscard]] virtual Splitting splitting() const { return Splitting::at_line_ends; }

  /// Text is decoded to UTF-8 and loses its byte order mark; anything else is only decompressed.
  [[nodiscard]] virtual bool is_text() const { return true; }

  /// How many of a file's first `bytes` are its header, or nothing if that needs more of them.
  /// `at_end` says that there are no more. A format with a header cannot split `at_line_ends`.
  [[nodiscard]] virtual std::optional<std::size_t> header_length(Text /*bytes*/,
                                                                 bool /*at_end*/) const {
    return 0;
  }

  /// In place of `header_length`, for a format that must remember something of each file. `file`
  /// is decoded, and starts after any byte order mark. Only its start may be read.
  [[nodiscard]] virtual std::shared_ptr<const FileState> examine(FileView& /*file*/) const {
    return nullptr;
  }

  /// Where a record starts, at or soon after `from`; nothing if that cannot be told. `start` has no
  /// bytes, and the offset of the file's first record. If the answer is a guess, `whole_records`
  /// must throw at the end of a split that `is_cut` inside a record.
  [[nodiscard]] virtual std::optional<std::uint64_t> find_boundary(FileView& /*file*/,
                                                                   const Block& /*start*/,
                                                                   std::uint64_t /*from*/) const {
    return std::nullopt;
  }

  /// For the library's own formats: what reads this file, if that goes by a footer.
  [[nodiscard]] virtual std::shared_ptr<const detail::IndexedFormat> indexed(FileView& file) const;

  /// The length of a prefix of `block.bytes`, which start at a record, that is only whole records:
  /// best the longest; zero if there is none yet. With `at_end`, zero takes all that is left.
  [[nodiscard]] virtual std::size_t whole_records(const Block& block, bool at_end) const;
};

/// Turns files into keys `K` and values `V`; use `Text` for strings. All threads share one object,
/// so it keeps no state. To report bad input, call `Block::reject`, or throw a `JobError` whose
/// place has the offset; the engine adds the file and the line.
template <class K, class V>
class InputFormat : public Framing {
 public:
  using Key = K;
  using Value = V;

  virtual void parse(const Block& block, Records<K, V>& records) const = 0;
};

/// The default format: each line, without its end, keyed by its offset.
class TextInputFormat : public InputFormat<Offset, Text> {
 public:
  /// Lines end at LF, CR or CRLF; or at `delimiter` alone, if there is one.
  explicit TextInputFormat(std::string delimiter = {}) : delimiter_(std::move(delimiter)) {}

  [[nodiscard]] const std::string& delimiter() const { return delimiter_; }

  [[nodiscard]] Splitting splitting() const override;
  [[nodiscard]] std::size_t whole_records(const Block& block, bool at_end) const override;
  void parse(const Block& block, Records<Offset, Text>& records) const override;

 private:
  std::string delimiter_;
};

}  // namespace millrace
