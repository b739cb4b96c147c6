#pragma once

#include <span>

#include "shuffle/run.hpp"

namespace millrace::detail {

/// Collects records and writes them in order, those with equal keys as they came.
class RecordSorter {
 public:
  RecordSorter(const Order& order, std::size_t memory)
      : order_(order), memory_(order.is_by_bytes() ? memory : memory / kDecodingCost) {}

  [[gnu::always_inline]] void add(std::size_t partition, Text key, Text value) {
    const std::size_t key_size = order_.prefix_size() + key.size();
    char* at = records_.room(2 * kLongestVarint + key_size + value.size());
    starts_.push_back(static_cast<std::uint32_t>(at - records_.data()));
    at = order_.put_prefix(put_varint(put_varint(at, key_size), value.size()), partition);
    const bool padded = current_block.index_of(key.data()) < current_block.size;
    at = padded ? copy_padded(at, key) : Buffer::copy_to(at, key);
    records_.end_at(Buffer::copy_to(at, value));
  }

  [[nodiscard]] std::size_t count() const { return starts_.size(); }
  [[nodiscard]] bool is_full() const {
    return records_.size() + count() * kIndexBytes >= memory_ || count() == kMostRecords;
  }

  /// Returns how many records have the same key as the one before.
  std::size_t sort();
  /// After `sort`; leaves the sorter empty.
  void write(RunWriter& writer);

 private:
  // An entry is five bytes of a key, a code for its length, and the record's number. Entries that
  // tie are given the next five bytes and sorted again.
  static constexpr unsigned kNumberBits = 21;
  static constexpr std::size_t kMostRecords = std::size_t{1} << kNumberBits;
  static constexpr std::size_t kKeyBytes = 5;
  static constexpr std::size_t kIndexBytes = sizeof(std::uint32_t) + 2 * sizeof(std::uint64_t);
  /// A comparator sorts decoded copies of the keys, which take about this many times the memory.
  static constexpr std::size_t kDecodingCost = 4;
  /// In a sorted entry, in place of the key bytes.
  static constexpr std::uint64_t kRepeatsKey = std::uint64_t{1} << 63;

  struct Record {
    Text key;
    Text value;
  };
  /// Entries whose keys agree on their first `depth` bytes.
  struct Tie {
    std::span<std::uint64_t> entries;
    std::size_t depth;
  };

  [[nodiscard]] const char* start_of(std::uint64_t entry) const {
    return records_.data() + starts_[entry % kMostRecords];
  }
  static Record record_at(const char* at) {
    const std::size_t key_size = take_varint(at);
    const std::size_t value_size = take_varint(at);
    return {{at, key_size}, {at + key_size, value_size}};
  }
  [[nodiscard]] Record record_of(std::uint64_t entry) const { return record_at(start_of(entry)); }
  std::size_t sort_by_bytes();
  void fetch_records(std::span<const Tie> ties) const;
  std::size_t break_tie(Tie tie);
  std::size_t sort_by_comparator();

  const Order& order_;
  std::size_t memory_;
  Buffer records_;
  std::vector<std::uint32_t> starts_;
  Pages entry_memory_;
  std::span<std::uint64_t> entries_;
  std::vector<Tie> ties_;  // Those still to break.
};

}  // namespace millrace::detail
