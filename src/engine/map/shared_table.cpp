#include "engine/map/shared_table.hpp"

#include <numeric>
#include <vector>

#include "base/threads/trace.hpp"

namespace millrace::detail {

namespace {

/// Twice the threads seldom collide; more than this would get few keys from each table.
constexpr std::size_t kMaxPartitions = 128;
constexpr std::size_t kMinPartitionMemory = std::size_t{256} << 10;
/// Past this many keys in all, it grows only while some are seen again.
constexpr std::size_t kCheapKeys = std::size_t{1} << 22;
constexpr std::size_t kKeysWorthAHugePage = std::size_t{1} << 16;

/// The slots of a table, grouped by partition.
class Scattered {
 public:
  Scattered(const KeyTable& keys, std::size_t partitions)
      : starts_(partitions + 2), slots_(keys.size()) {
    // Mixed again, as a partition's own index uses every bit of the hash.
    const auto partition_of = [&](std::uint32_t hash) {
      return hash * 0x9e3779b1U * std::uint64_t{partitions} >> 32;
    };
    std::vector<std::uint32_t> hashes(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      hashes[i] = keys.hash_of(i + 1);
      ++starts_[partition_of(hashes[i]) + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t i = 0; i < hashes.size(); ++i) {
      slots_[starts_[partition_of(hashes[i]) + 1]++] = {i + 1, hashes[i]};
    }
  }

  [[nodiscard]] std::span<const KeyTable::Hashed> of(std::size_t partition) const {
    return {slots_.data() + starts_[partition], slots_.data() + starts_[partition + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<KeyTable::Hashed> slots_;
};

}  // namespace

bool SharedTable::wants_more(std::size_t slot_size) {
  std::call_once(opened_, [&] { open(slot_size); });
  return !partitions_.empty() && pause_ <= 0;
}

void SharedTable::open(std::size_t slot_size) {
  for (std::size_t memory = budget_.plan.shared_table; memory >= kMinPartitionMemory; memory /= 2) {
    if (!budget_.try_keep(memory)) continue;
    memory_ = memory;
    break;
  }
  const std::size_t count = std::min(
      {std::bit_ceil(2 * threads_), kMaxPartitions, std::bit_floor(memory_ / kMinPartitionMemory)});
  while (partitions_.size() < count) {
    partitions_.emplace_back(KeyTable::Limits{.memory = memory_ / count,
                                              .cheap_keys = kCheapKeys / count,
                                              .max_new_percent = 75,
                                              .sparse_keys = 0,
                                              .settled_keys = kKeysWorthAHugePage},
                             slot_size);
  }
}

void SharedTable::absorb(const KeyTable& keys, AnyTable& worker) {
  const TraceSpan span("merge", "table");
  const Scattered slots(keys, partitions_.size());
  // Each worker starts elsewhere, and comes back later to a partition that another has.
  std::vector<std::size_t> left(partitions_.size());
  std::ranges::iota(left, 37 * visits_++);
  for (std::size_t i = 0; i < left.size(); ++i) {
    const std::size_t number = left[i] % partitions_.size();
    Partition& partition = partitions_[number];
    std::unique_lock lock(partition.mutex, std::try_to_lock);
    if (!lock && i < partitions_.size()) {
      left.push_back(number);
      continue;
    }
    if (!lock) lock.lock();
    absorb(keys, slots.of(number), *partition.keys, worker);
  }
}

void SharedTable::absorb(const KeyTable& from, std::span<const KeyTable::Hashed> slots,
                         KeyTable& into, AnyTable& worker) {
  std::array<AnyTable::Match, KeyTable::kLongBatch> matches;  // NOLINT(*-member-init): filled first
  while (!slots.empty()) {
    const auto batch = slots.first(std::min(slots.size(), matches.size()));
    slots = slots.subspan(batch.size());
    const std::span<const KeyTable::Found> found = into.find_or_copy(from, batch);
    std::size_t count = 0;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      matches[count] = {&into.key_in(found[i].slot), &from.key_in(batch[i].slot)};
      count += found[i].is_new ? 0 : 1;
    }
    worker.merge(into, {matches.data(), count});
    if (!into.must_empty_after(batch.size())) continue;
    worker.finish(into, 1, into.size());
    const std::size_t bypass = into.records_to_bypass();
    if (bypass > 0) pause_ = std::max<std::int64_t>(pause_, 0) + static_cast<std::int64_t>(bypass);
    into.clear(bypass > 0);
  }
}

std::size_t SharedTable::size() const {
  std::size_t keys = 0;
  for (const Partition& partition : partitions_) keys += partition.keys->size();
  return keys;
}

bool SharedTable::drain_one(AnyTable& worker) {
  const std::size_t next = drained_++;
  if (next >= partitions_.size()) return false;
  const std::unique_ptr<KeyTable> keys = std::move(partitions_[next].keys);
  worker.finish_and_free(*keys);
  return true;
}

}  // namespace millrace::detail
