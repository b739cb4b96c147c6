#pragma once

#include <span>

#include <millrace/detail/key_queue.hpp>
#include <millrace/detail/task.hpp>
#include <millrace/detail/value_codec.hpp>

namespace millrace::detail {

/// One worker's open-addressing table of keys and what has been combined under each. It outlives
/// splits, and empties into the task's sink when full.
///
/// `Folder` says what a slot holds (`Cell`) and how to `start` it, `fold` a value into it and
/// `finish` it.
template <class V, class Folder>
class CombineTable final : public KeyQueue<V> {
  using Entry = typename KeyQueue<V>::Entry;
  using KeyQueue<V>::kBatch;

  struct Slot {
    PackedKey key;
    typename Folder::Cell cell;
  };

 public:
  template <class Instance>
  CombineTable(Task& task, std::size_t memory, Instance combiner)
      : task_(task),
        // Growing holds two tables at once; long keys and the folder take the rest.
        most_slots_(
            std::clamp(std::bit_floor(memory / 2 / sizeof(Slot)), kFewestSlots, kMostSlots)),
        most_key_bytes_(std::min(memory / 8, kMostKeyBytes)),
        folder_(task, memory / 8, std::move(combiner)) {
    this->slot_size_ = sizeof(Slot);
    resize(kFewestSlots);
  }

  void drain() override {
    fold_batch();
    fold_long_batch();
    empty();
  }

 private:
  static constexpr std::size_t kFewestSlots = 8 * kBatch;
  static constexpr std::size_t kMostSlots = std::size_t{1} << 22;
  /// Past this many slots, fresh memory costs more than sorting unless most records combine.
  static constexpr std::size_t kCheapSlots = std::size_t{1} << 20;
  /// Up to this many, slots are cheap enough to keep sparse, which avoids collisions.
  static constexpr std::size_t kSparseSlots = std::size_t{1} << 16;
  static constexpr std::size_t kMostKeyBytes = std::size_t{1} << 30;
  static constexpr std::size_t kLongestKey = 4096;
  static constexpr std::size_t kLongBatch = 64;
  /// After a table in which little combined, this many tables' worth of records go round it.
  static constexpr std::size_t kBypassedTables = 16;

  void fold_batch() override {
    const std::span<const Entry> batch(this->batch_.data(), this->next_);
    this->next_ = this->batch_.data();
    task_.in_engine([&] { fold_short(batch); });
  }

  void fold_short(std::span<const Entry> batch) {
    if (bypass_ > 0) {
      for (const Entry& entry : batch) bypass(entry.key.short_bytes(), entry.value);
      return;
    }
    Slot* const slots = slots_.data();
    const std::size_t mask = slots_.size() - 1;
    const unsigned shift = this->shift_;
    for (const Entry& entry : batch) {
      for (std::size_t index = entry.hash >> shift;; index = (index + 1) & mask) {
        Slot& slot = slots[index];
        if (((slot.key.low ^ entry.key.low) | (slot.key.high ^ entry.key.high)) == 0) [[likely]] {
          folder_.fold(slot.cell, entry.value, [&] { return slot.key.short_bytes(); });
          break;
        }
        if (slot.key.high == 0) {
          occupy(slot, entry.key, entry.value);
          break;
        }
      }
    }
    after_folding(batch.size());
  }

  void push_long(Text key, V value) override {
    task_.in_engine([&] { queue_long(key, value); });
  }

  void queue_long(Text key, const V& value) {
    if (bypass_ > 0 || key.size() > kLongestKey) return bypass(key, value);
    Entry& entry = long_batch_[long_count_++];
    entry.key = PackedKey::from_long(key, queued_keys_.size());
    entry.value = value;
    this->prefetch_slot(entry.key.long_hash());
    queued_keys_.append(key);
    if (long_count_ == kLongBatch) fold_long_batch();
  }

  void fold_long_batch() {
    const std::span<const Entry> batch(long_batch_.data(), std::exchange(long_count_, 0));
    for (const Entry& entry : batch) {
      const PackedKey& found = slots_[entry.key.long_hash() >> this->shift_].key;
      __builtin_prefetch(kept_keys_.data() + (found.high == entry.key.high ? found.low >> 32 : 0));
    }
    for (const Entry& entry : batch) {
      const Text key = entry.key.long_bytes(queued_keys_);
      Slot& slot = probe(entry.key.long_hash(), [&](const PackedKey& found) {
        return found.high == entry.key.high && found.long_bytes(kept_keys_) == key;
      });
      if (slot.key.high != 0) {
        folder_.fold(slot.cell, entry.value, [&] { return key; });
      } else {
        occupy(slot, {std::uint64_t{kept_keys_.size()} << 32 | key.size(), entry.key.high},
               entry.value);
        kept_keys_.append(key);
      }
    }
    queued_keys_.clear();
    after_folding(batch.size());
  }

  /// The slot whose key `matches`, or else the empty one where that key belongs.
  template <class Matches>
  Slot& probe(std::uint64_t hash, Matches matches) {
    std::size_t index = hash >> this->shift_;
    while (slots_[index].key.high != 0 && !matches(slots_[index].key)) {
      index = (index + 1) & (slots_.size() - 1);
    }
    return slots_[index];
  }

  void occupy(Slot& slot, PackedKey key, const V& value) {
    slot.key = key;
    Folder::start(slot.cell, value);
    ++keys_;
  }

  void bypass(Text key, const V& value) {
    bypass_ -= bypass_ > 0 ? 1 : 0;
    task_.records->add(key, value_bytes(value, encoded_value_));
  }

  void after_folding(std::size_t count) {
    task_.records_read += count;
    folded_ += count;
    const std::size_t size = slots_.size();
    const bool sparse = size < kSparseSlots && size < most_slots_;
    const bool crowded = keys_ >= (sparse ? size / 4 : size / 4 * 3);
    if (!crowded && kept_keys_.size() < most_key_bytes_) return;

    const bool combines_well = folded_ / 16 > keys_;
    if (crowded && size < most_slots_ && (size < kCheapSlots || combines_well)) {
      resize(
          std::min(size < kCheapSlots ? std::min(size * 4, kCheapSlots) : size * 2, most_slots_));
      return;
    }
    if (folded_ < keys_ + keys_ / 4) bypass_ = kBypassedTables * keys_;
    empty();
  }

  void resize(std::size_t size) {
    const Pages old_pages = std::exchange(pages_, Pages::zeroed(size * sizeof(Slot)));
    const auto old_slots = std::exchange(slots_, {reinterpret_cast<Slot*>(pages_.data()), size});
    this->slot_bytes_ = pages_.data();
    this->shift_ = 64 - static_cast<unsigned>(std::countr_zero(size));
    for (const Slot& slot : old_slots) {
      if (slot.key.high == 0) continue;
      const std::uint64_t hash = slot.key.is_long() ? slot.key.long_hash() : slot.key.short_hash();
      probe(hash, [](const PackedKey&) { return false; }) = slot;
    }
  }

  void empty() {
    for (Slot& slot : slots_) {
      if (slot.key.high == 0) continue;
      folder_.finish(slot.cell,
                     slot.key.is_long() ? slot.key.long_bytes(kept_keys_) : slot.key.short_bytes());
      slot.key = {};
    }
    kept_keys_.clear();
    keys_ = 0;
    folded_ = 0;
  }

  Task& task_;
  std::size_t most_slots_;
  std::size_t most_key_bytes_;
  Folder folder_;

  Pages pages_;
  std::span<Slot> slots_;
  Buffer kept_keys_;
  std::size_t keys_ = 0;
  std::size_t folded_ = 0;  // Records since the table was last empty.
  std::size_t bypass_ = 0;  // Records still to pass on uncombined.

  std::array<Entry, kLongBatch> long_batch_{};
  std::size_t long_count_ = 0;
  Buffer queued_keys_;
  Buffer encoded_value_;
};

}  // namespace millrace::detail
