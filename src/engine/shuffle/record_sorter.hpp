#pragma once

#include <span>

#include <millrace/detail/current_block.hpp>

#include "engine/shuffle/repeat_finder.hpp"
#include "engine/shuffle/run.hpp"

namespace millrace::detail {

/// Collects records and writes them in order, those with equal keys as they came.
class RecordSorter {
 public:
  /// Whether to look for records that equal the one before them with the same key.
  enum class Repeats : std::uint8_t { sort, count };

  RecordSorter(const Order& order, std::size_t memory, Repeats repeats)
      : order_(order),
        memory_(std::min(memory, kMaxMemory) / (order.is_by_bytes() ? 1 : kDecodingCost)),
        finder_(repeats == Repeats::count && !order.joins_keys() ? memory_ : 0) {}

  /// Stores a byte that counts the record's repeats; then, from its start, two lengths, the key
  /// and the value.
  [[gnu::always_inline]] void add(std::size_t partition, Text key, Text value) {
    const std::size_t key_size = order_.prefix_size() + key.size();
    char* const start = records_.room(1 + 2 * kLongestVarint + key_size + value.size()) + 1;
    const auto offset = static_cast<std::uint32_t>(start - records_.data());
    char* at = order_.put_prefix(put_varint(put_varint(start, key_size), value.size()), partition);
    if (current_block.holds(key.data())) {
      copy_padded(at, key);
    } else {
      Buffer::copy_to(at, key);
      key = {at, key.size()};
    }
    char* const end = Buffer::copy_to(at + key.size(), value);
    const auto count_at = [&](std::uint32_t earlier) {
      return count_repeat({start, end}, earlier);
    };
    if (finder_.is_looking() && finder_.find(key, offset, count_at)) return;
    start[-1] = 1;
    records_.end_at(end);
    starts_.push_back(offset);
    if (count() == kFewRecords) [[unlikely]] {
      reserve();
    }
  }

  /// Of those stored; `records` also has those that were only counted.
  [[nodiscard]] std::size_t count() const { return starts_.size(); }
  [[nodiscard]] std::size_t records() const { return count() + counted_; }
  [[nodiscard]] bool is_full() const {
    return records_.size() + count() * kIndexBytes >= memory_ || count() == kMaxRecords;
  }

  /// Returns how many distinct keys there are.
  std::size_t sort();
  /// After `sort`; leaves the sorter empty.
  void write(RunWriter& writer);

 private:
  // An entry is five bytes of a key, a code for its length, and the record's number. Entries that
  // tie are given the next five bytes and sorted again.
  static constexpr unsigned kNumberBits = 21;
  static constexpr std::size_t kMaxRecords = std::size_t{1} << kNumberBits;
  /// Up to this many, the buffers double as they fill.
  static constexpr std::size_t kFewRecords = 4096;
  static constexpr std::size_t kKeyBytes = 5;
  static constexpr std::size_t kIndexBytes = sizeof(std::uint32_t) + 2 * sizeof(std::uint64_t);
  /// A comparator sorts decoded copies of the keys, which take about this many times the memory.
  static constexpr std::size_t kDecodingCost = 4;
  /// In a sorted entry, in place of the key bytes.
  static constexpr std::uint64_t kRepeatsKey = std::uint64_t{1} << 63;

  /// Records are found by 32-bit offsets.
  static constexpr std::size_t kMaxMemory = std::size_t{1} << 30;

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
    return records_.data() + starts_[entry % kMaxRecords];
  }
  void reserve();
  bool count_repeat(Text record, std::uint32_t earlier) {
    char* const start = records_.data() + earlier;
    auto& repeats = reinterpret_cast<std::uint8_t&>(start[-1]);
    if (repeats == RecordHeader::kMaxRepeats || !equal_padded(record, {start, record.size()})) {
      return false;
    }
    ++repeats;
    ++counted_;
    return true;
  }
  static Record record_at(const char* at) {
    const std::size_t key_size = take_varint(at);
    const std::size_t value_size = take_varint(at);
    return {{at, key_size}, {at + key_size, value_size}};
  }
  [[nodiscard]] Record record_of(std::uint64_t entry) const { return record_at(start_of(entry)); }
  // These return how many stored records have the key of the one before.
  std::size_t sort_by_bytes();
  void fetch_records(std::span<const Tie> ties) const;
  std::size_t break_tie(Tie tie);
  std::size_t sort_by_comparator();

  const Order& order_;
  std::size_t memory_;
  RepeatFinder finder_;
  std::size_t counted_ = 0;
  Buffer records_;
  std::vector<std::uint32_t> starts_;
  Pages entry_memory_;
  std::span<std::uint64_t> entries_;
  std::vector<Tie> ties_;  // Those still to break.
};

}  // namespace millrace::detail
