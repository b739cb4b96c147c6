#pragma once

#include <memory>
#include <optional>

#include <millrace/detail/buffer.hpp>

namespace millrace::detail {

class StoredRecords;

/// Reads the encoded records of a dataset, holding a few at a time. Use `next` or `seek`, not both.
class StoredCursor {
 public:
  explicit StoredCursor(std::shared_ptr<const StoredRecords> records);
  StoredCursor(const StoredCursor&) = delete;
  StoredCursor& operator=(const StoredCursor&) = delete;
  ~StoredCursor();

  /// False after the last record.
  bool next();
  /// Moves to the first record with this key, if there is one. Throws unless the keys ascend.
  bool seek(Text wanted);

  Text key;
  Text value;

 private:
  void load(std::size_t extent);
  void take_record();

  std::shared_ptr<const StoredRecords> records_;
  std::size_t next_extent_ = 0;
  Buffer buffer_;
  Text rest_;  // Of the extent.
  bool has_record_ = false;
  std::optional<Text> passed_;  // The key before this one, unless no search came by it.
  std::string passed_copy_;
};

}  // namespace millrace::detail
