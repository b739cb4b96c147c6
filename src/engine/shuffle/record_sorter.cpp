#include "engine/shuffle/record_sorter.hpp"

#include <cassert>
#include <numeric>

#include "engine/shuffle/radix_sort.hpp"

namespace millrace::detail {

/// Only what is used gets touched, which doubling would do twice over.
void RecordSorter::reserve() {
  starts_.reserve(std::min(memory_ / kIndexBytes + 1, kMaxRecords));
  if (records_.capacity() < memory_) records_.room(memory_ - records_.size());
}

std::size_t RecordSorter::sort() {
  assert(count() <= kMaxRecords);
  const std::size_t needed = 2 * count() * sizeof(std::uint64_t);
  if (entry_memory_.size() < needed) {
    entry_memory_ = {};
    entry_memory_ = Pages(needed + needed / 2);  // Only the part in use is ever touched.
  }
  entries_ = {entry_memory_.as_array_of<std::uint64_t>(), count()};
  std::ranges::iota(entries_, 0);
  if (count() < 2) return count();
  return count() - (order_.is_by_bytes() ? sort_by_bytes() : sort_by_comparator());
}

std::size_t RecordSorter::sort_by_bytes() {
  // Most ties are a few records scattered over memory, so several wait for theirs together.
  constexpr std::size_t kAtOnce = 32;
  std::array<Tie, kAtOnce> batch{};
  std::size_t repeats = 0;
  ties_.push_back({entries_, 0});
  while (!ties_.empty()) {
    const std::span<Tie> taken(batch.data(), std::min(kAtOnce, ties_.size()));
    for (Tie& tie : taken) {
      tie = ties_.back();
      ties_.pop_back();
    }
    fetch_records(taken);
    for (const Tie& tie : taken) repeats += break_tie(tie);
  }
  return repeats;
}

void RecordSorter::fetch_records(std::span<const Tie> ties) const {
  std::array<std::uint64_t, 1024> wanted;  // NOLINT(*-member-init): filled before use
  std::size_t count = 0;
  for (const Tie& tie : ties) {
    const std::size_t taken = std::min(tie.entries.size(), wanted.size() - count);
    std::copy_n(tie.entries.data(), taken, wanted.data() + count);
    count += taken;
  }
  for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(&starts_[wanted[i] % kMaxRecords]);
  for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(start_of(wanted[i]) + 8);
}

std::size_t RecordSorter::break_tie(Tie tie) {
  const std::span<std::uint64_t> entries = tie.entries;
  const char* const records = records_.data();
  const std::uint32_t* const starts = starts_.data();
  const auto rest_of_key = [&](std::uint64_t entry) {
    Text key = record_at(records + starts[entry % kMaxRecords]).key;
    assert(tie.depth <= key.size());
    key.remove_prefix(tie.depth);
    return key;
  };

  // Bytes that all keys share, such as the start of a URL, would only waste passes.
  const Text first_key = rest_of_key(entries[0]);
  Text shared = first_key;
  std::size_t longest = 0;
  std::size_t seen = 1;
  for (; seen < entries.size() && !shared.empty(); ++seen) {
    const Text key = rest_of_key(entries[seen]);
    shared = {shared.data(), common_prefix_padded(shared, key)};
    longest = std::max(longest, key.size());
  }
  if (tie.depth > 0 && seen == entries.size() && shared.size() == first_key.size() &&
      longest == shared.size()) {
    return entries.size() - 1;  // They are all one key, as they are marked.
  }
  tie.depth += shared.size();

  constexpr std::uint64_t kContinues = kKeyBytes + 1;
  for (std::uint64_t& entry : entries) {
    const Text key = rest_of_key(entry);
    const std::uint64_t length = std::min<std::uint64_t>(key.size(), kContinues);
    entry = (leading_bytes(key.data(), length) & ~std::uint64_t{0} << 8 * (8 - kKeyBytes)) |
            length << kNumberBits | entry % kMaxRecords;
  }
  radix_sort<kNumberBits>(entries, entries_.data() + entries_.size());

  // Ties among keys that continue are rare or long, so only they get a branch.
  std::size_t repeats = 0;
  std::uint64_t previous = ~std::uint64_t{0};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::uint64_t key = entries[i] >> kNumberBits;
    const bool ties = key == previous;
    previous = key;
    entries[i] = entries[i] % kMaxRecords | (ties ? kRepeatsKey : 0);
    if ((static_cast<int>(ties) & static_cast<int>(key % 8 == kContinues)) == 0) {
      repeats += ties ? 1 : 0;
      continue;
    }
    const std::size_t first = i - 1;
    while (i + 1 < entries.size() && entries[i + 1] >> kNumberBits == key) {
      ++i;
      entries[i] = entries[i] % kMaxRecords | kRepeatsKey;
    }
    ties_.push_back({entries.subspan(first, i + 1 - first), tie.depth + kKeyBytes});
  }
  return repeats;
}

std::size_t RecordSorter::sort_by_comparator() {
  const auto key = [this](std::uint64_t entry) { return record_of(entry).key; };
  for (std::uint64_t& entry : entries_) entry |= order_.partition_of(key(entry)) << kNumberBits;
  radix_sort<kNumberBits>(entries_, entries_.data() + entries_.size());
  std::function<void(KeyOrder::Records)> on_tie;
  if (order_.keys().breaks_ties) {
    on_tie = [&](KeyOrder::Records tied) {
      if (!std::ranges::is_sorted(tied, {}, key)) std::ranges::stable_sort(tied, {}, key);
    };
  }
  for (auto first = entries_.begin(); first != entries_.end();) {
    const auto end = std::upper_bound(first, entries_.end(), *first | (kMaxRecords - 1));
    order_.keys().sort(
        {first, end}, [&](std::uint64_t entry) { return order_.key_of(key(entry)); }, on_tie);
    first = end;
  }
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
      __builtin_prefetch(&starts_[entries[i + 2 * kAhead] % kMaxRecords]);
      const char* coming = start_of(entries[i + kAhead]) - 1;
      __builtin_prefetch(coming);
      __builtin_prefetch(coming + 63);
    }
    const char* start = start_of(entries[i]);
    const Record record = record_at(start);
    const std::size_t repeats = load<std::uint8_t>(start - 1);
    if ((entries[i] & kRepeatsKey) != 0) {
      writer.add_with_same_key(record.value, repeats);
    } else {
      writer.add(record.key, record.value, repeats);
    }
  }
  starts_.clear();
  counted_ = 0;
  finder_.restart();
  records_.reset(4 * memory_);
}

}  // namespace millrace::detail
