#include "shuffle/record_sorter.hpp"

#include <numeric>

#include "shuffle/radix_sort.hpp"

namespace millrace::detail {

inline RecordSorter::Record RecordSorter::record_of(std::uint64_t entry) const {
  const char* at = start_of(entry);
  const std::size_t key_size = take_varint(at);
  const std::size_t value_size = take_varint(at);
  return {{at, key_size}, {at + key_size, value_size}};
}

std::size_t RecordSorter::sort(const std::stop_token& stop) {
  const std::size_t needed = 2 * count() * sizeof(std::uint64_t);
  if (entry_memory_.size() < needed) {
    entry_memory_ = {};
    entry_memory_ = Pages(needed + needed / 2);  // Only the part in use is ever touched.
  }
  entries_ = {reinterpret_cast<std::uint64_t*>(entry_memory_.data()), count()};
  std::iota(entries_.begin(), entries_.end(), 0);
  if (count() < 2) return 0;
  return order_.is_by_bytes() ? sort_by_bytes() : sort_by_comparator(stop);
}

std::size_t RecordSorter::sort_by_bytes() {
  std::size_t repeats = 0;
  ties_.push_back({entries_, 0});
  while (!ties_.empty()) {
    const Tie tie = ties_.back();
    ties_.pop_back();
    repeats += break_tie(tie);
  }
  return repeats;
}

std::size_t RecordSorter::break_tie(Tie tie) {
  const std::span<std::uint64_t> entries = tie.entries;
  const auto rest_of_key = [&](std::uint64_t entry) {
    Text key = record_of(entry).key;
    key.remove_prefix(tie.depth);
    return key;
  };

  // Bytes that all keys share, such as the start of a URL, would only waste passes.
  Text shared = rest_of_key(entries[0]);
  for (std::size_t i = 1; i < entries.size() && !shared.empty(); ++i) {
    shared = shared.substr(0, common_prefix_padded(shared, rest_of_key(entries[i])));
  }
  tie.depth += shared.size();

  constexpr std::uint64_t kContinues = kKeyBytes + 1;
  for (std::uint64_t& entry : entries) {
    const Text key = rest_of_key(entry);
    const std::uint64_t length = std::min<std::uint64_t>(key.size(), kContinues);
    entry = leading_bytes(key.data(), std::min(key.size(), kKeyBytes)) | length << kNumberBits |
            entry % kMostRecords;
  }
  radix_sort<kNumberBits>(entries, entries_.data() + entries_.size());

  std::size_t repeats = 0;
  for (std::size_t first = 0; first < entries.size();) {
    const std::uint64_t key = entries[first] >> kNumberBits;
    entries[first] %= kMostRecords;
    std::size_t end = first + 1;
    for (; end < entries.size() && entries[end] >> kNumberBits == key; ++end) {
      entries[end] = entries[end] % kMostRecords | kRepeatsKey;
    }
    if (end - first > 1 && key % 8 == kContinues) {
      ties_.push_back({entries.subspan(first, end - first), tie.depth + kKeyBytes});
    } else {
      repeats += end - first - 1;
    }
    first = end;
  }
  return repeats;
}

std::size_t RecordSorter::sort_by_comparator(const std::stop_token& stop) {
  const auto key = [this](std::uint64_t entry) { return record_of(entry).key; };
  std::stable_sort(entries_.begin(), entries_.end(), [&](std::uint64_t a, std::uint64_t b) {
    check_stop(stop);
    return order_.less(key(a), key(b));
  });
  std::size_t repeats = 0;
  for (std::size_t i = 1; i < entries_.size(); ++i) {
    if (key(entries_[i]) != key(entries_[i - 1])) continue;
    entries_[i] |= kRepeatsKey;
    ++repeats;
  }
  return repeats;
}

void RecordSorter::write(RunWriter& writer) {
  constexpr std::size_t kAhead = 16;
  const std::span<const std::uint64_t> entries = entries_;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i + 2 * kAhead < entries.size()) {
      __builtin_prefetch(&starts_[entries[i + 2 * kAhead] % kMostRecords]);
      const char* coming = start_of(entries[i + kAhead]);
      __builtin_prefetch(coming);
      __builtin_prefetch(coming + 63);
    }
    const Record record = record_of(entries[i]);
    if ((entries[i] & kRepeatsKey) != 0) {
      writer.add_with_same_key(record.value);
    } else {
      writer.add(record.key, record.value);
    }
  }
  starts_.clear();
  records_.reset(4 * memory_);
}

}  // namespace millrace::detail
