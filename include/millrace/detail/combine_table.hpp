#pragma once

#include <span>

#include <millrace/detail/key_queue.hpp>
#include <millrace/detail/task.hpp>
#include <millrace/detail/value_codec.hpp>

namespace millrace::detail {

/// One worker's table of keys and what has been combined under each. It outlives splits, and
/// empties into the task's sink when full.
///
/// Slots lie in the order in which their keys were first seen, so frequent keys share a few pages.
/// A small open-addressing index of four-byte links finds them. `Folder` says what a slot holds
/// (`Cell`) and how to `start` it, `fold` a value into it and `finish` it.
template <class V, class Folder>
class CombineTable final : public KeyQueue<V> {
  using Entry = typename KeyQueue<V>::Entry;

  struct Slot {
    PackedKey key;
    typename Folder::Cell cell;
  };

 public:
  template <class Instance>
  CombineTable(Task& task, std::size_t memory, Instance combiner)
      : task_(task),
        most_keys_(std::clamp(memory * 5 / 8 / (sizeof(Slot) + 4 * sizeof(Link)), kFewestKeys,
                              kMostKeys)),
        most_key_bytes_(std::min(memory / 8, kMostKeyBytes)),
        folder_(task, memory / 8, std::move(combiner)) {
    make_room(kFewestKeys);
  }

  void drain() override {
    fold_batch();
    fold_long_batch();
    empty();
  }

 private:
  /// Zero if free; else some bits of the key's hash, above the number of its slot plus one.
  using Link = std::uint32_t;
  static constexpr Link kSlotMask = (Link{1} << 22) - 1;

  /// A batch may add this many keys before the table looks at how full it is.
  static constexpr std::size_t kSlack = KeyQueue<V>::kBatch;
  static constexpr std::size_t kFewestKeys = 1024;
  static constexpr std::size_t kMostKeys = kSlotMask - kSlack;
  /// Past this many keys, fresh memory costs more than sorting unless records do combine.
  static constexpr std::size_t kCheapKeys = std::size_t{3} << 18;
  /// Up to this many keys, the index is small enough to keep sparse, which avoids collisions.
  static constexpr std::size_t kSparseKeys = std::size_t{1} << 16;
  static constexpr std::size_t kMostKeyBytes = std::size_t{1} << 30;
  static constexpr std::size_t kLongestKey = 4096;
  static constexpr std::size_t kLongBatch = 64;
  /// After a table in which little combined, this many tables' worth of records go round it.
  static constexpr std::size_t kBypassedTables = 16;

  /// The table as a few values, which stay in registers while a batch is folded.
  struct View {
    Link* links;
    std::size_t last_link;
    unsigned shift;
    Slot* slots;

    static Link tag(std::uint64_t hash) { return static_cast<Link>(hash >> 8) & ~kSlotMask; }

    /// Calls `found` with the slot whose key `matches`, or else `missing` with a free link.
    template <class Matches, class Found, class Missing>
    [[gnu::always_inline]] void probe(std::uint64_t hash, Matches matches, Found found,
                                      Missing missing) const {
      for (std::size_t index = hash >> shift;; index = (index + 1) & last_link) {
        if (links[index] == 0) [[unlikely]] {
          return missing(links[index]);
        }
        const Link number = links[index] ^ tag(hash);
        if (number <= kSlotMask && matches(slots[number - 1].key)) [[likely]] {
          return found(slots[number - 1]);
        }
      }
    }
  };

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
    const View view = view_;
    for (const Entry& entry : batch) {
      view.probe(
          entry.hash,
          [&](const PackedKey& key) {
            return ((key.low ^ entry.key.low) | (key.high ^ entry.key.high)) == 0;
          },
          [&](Slot& slot) {
            folder_.fold(slot.cell, entry.value, [&] { return slot.key.short_bytes(); });
          },
          [&](Link& link) { occupy(link, entry); });
    }
    after_folding(batch.size());
  }

  void push_long(Text key, V value) override {
    task_.in_engine([&] {
      if (bypass_ > 0 || key.size() > kLongestKey) return bypass(key, value);
      Entry& entry = long_batch_[long_count_++];
      const PackedKey packed = PackedKey::from_long(key, queued_keys_.size());
      entry.key.low = packed.low;
      entry.key.high = packed.high;
      entry.hash = packed.long_hash();
      entry.value = value;
      this->prefetch_link(packed.long_hash());
      queued_keys_.append(key);
      if (long_count_ == kLongBatch) fold_long_batch();
    });
  }

  void fold_long_batch() {
    const std::span<Entry> batch(long_batch_.data(), std::exchange(long_count_, 0));
    const View view = view_;
    for (const Entry& entry : batch) {
      const Link number = view.links[entry.hash >> view.shift] ^ View::tag(entry.hash);
      const PackedKey& key = view.slots[number - 1 < keys_ ? number - 1 : 0].key;
      __builtin_prefetch(kept_keys_.data() + (key.high == entry.key.high ? key.low >> 32 : 0));
    }
    for (Entry& entry : batch) {
      const Text bytes = entry.key.long_bytes(queued_keys_);
      view.probe(
          entry.hash,
          [&](const PackedKey& key) {
            return key.high == entry.key.high && equal_padded(key.long_bytes(kept_keys_), bytes);
          },
          [&](Slot& slot) { folder_.fold(slot.cell, entry.value, [&] { return bytes; }); },
          [&](Link& link) {
            occupy(link, entry).key.low = std::uint64_t{kept_keys_.size()} << 32 | bytes.size();
            kept_keys_.end_at(copy_padded(kept_keys_.room(bytes.size()), bytes));
          });
    }
    queued_keys_.clear();
    after_folding(batch.size());
  }

  Slot& occupy(Link& link, const Entry& entry) {
    Slot& slot = view_.slots[keys_++];
    link = View::tag(entry.hash) | static_cast<Link>(keys_);
    slot.key = entry.key;
    Folder::start(slot.cell, entry.value);
    return slot;
  }

  void bypass(Text key, const V& value) {
    bypass_ -= bypass_ > 0 ? 1 : 0;
    task_.records->add(key, value_bytes(value, encoded_value_));
  }

  void after_folding(std::size_t count) {
    task_.records_read += count;
    folded_ += count;
    const bool keys_fit = kept_keys_.size() < most_key_bytes_;
    if (keys_ < room_ && keys_fit) return;

    if (keys_fit && room_ < most_keys_ && (room_ < kCheapKeys || folded_ / 4 > keys_)) {
      const std::size_t more = room_ < kCheapKeys ? std::min(4 * room_, kCheapKeys) : 2 * room_;
      return make_room(std::min(more, most_keys_));
    }
    if (folded_ < keys_ + keys_ / 4) bypass_ = kBypassedTables * keys_;
    empty();
    make_room(bypass_ > 0 ? kFewestKeys : room_);
  }

  /// Builds a new index for up to `keys` keys.
  void make_room(std::size_t keys) {
    room_ = keys;
    // Beyond a small table, slots get all their address space at once and never move again.
    const std::size_t slots = (keys < kSparseKeys / 8 ? keys : most_keys_) + kSlack;
    if (slot_memory_.size() != slots * sizeof(Slot)) {
      Pages moved(slots * sizeof(Slot));
      Buffer::copy_to(moved.data(), {slot_memory_.data(), keys_ * sizeof(Slot)});
      slot_memory_ = std::move(moved);
      if (keys_ == 0) view_.slots = new (slot_memory_.data()) Slot{};
    }
    const std::size_t links = std::bit_ceil(keys <= kSparseKeys ? 8 * keys : keys + keys / 3);
    link_memory_ = {};
    link_memory_ = Pages::zeroed(links * sizeof(Link));
    view_ = {reinterpret_cast<Link*>(link_memory_.data()), links - 1,
             64 - static_cast<unsigned>(std::countr_zero(links)),
             reinterpret_cast<Slot*>(slot_memory_.data())};
    this->links_ = view_.links;
    this->shift_ = view_.shift;

    for (std::size_t number = 1; number <= keys_; ++number) {
      const PackedKey& key = view_.slots[number - 1].key;
      const std::uint64_t hash = key.is_long() ? key.long_hash() : key.short_hash();
      view_.probe(
          hash, [](const PackedKey&) { return false; }, [](Slot&) {},
          [&](Link& link) { link = View::tag(hash) | static_cast<Link>(number); });
    }
  }

  /// Leaves the index stale.
  void empty() {
    for (Slot& slot : std::span(view_.slots, keys_)) {
      folder_.finish(slot.cell,
                     slot.key.is_long() ? slot.key.long_bytes(kept_keys_) : slot.key.short_bytes());
    }
    kept_keys_.clear();
    keys_ = 0;
    folded_ = 0;
  }

  Task& task_;
  std::size_t most_keys_;
  std::size_t most_key_bytes_;
  Folder folder_;

  Pages link_memory_;
  Pages slot_memory_;
  View view_{};
  Buffer kept_keys_;
  std::size_t keys_ = 0;
  std::size_t room_ = 0;
  std::size_t folded_ = 0;  // Records since the table was last empty.
  std::size_t bypass_ = 0;  // Records still to pass on uncombined.

  std::array<Entry, kLongBatch> long_batch_{};
  std::size_t long_count_ = 0;
  Buffer queued_keys_;
  Buffer encoded_value_;
};

}  // namespace millrace::detail
