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
class CombineTable final : public BatchedTable<V> {
  using Entry = typename BatchedTable<V>::Entry;

  struct Slot {
    PackedKey key;
    typename Folder::Cell cell;
  };

 public:
  template <class Instance>
  CombineTable(Task& task, std::size_t memory, Instance combiner)
      : task_(task),
        most_keys_(
            std::clamp(memory * 5 / 8 / (sizeof(Slot) + 4 * sizeof(Link)), kFewestKeys, kMostKeys)),
        most_key_bytes_(std::min(memory / 8, kMostKeyBytes)),
        folder_(task, memory / 8, std::move(combiner)) {
    make_room(kFewestKeys);
  }

  void drain() override {
    fold_batch();
    fold_long_batch();
    // Memory goes back as it is read, so that the sorter gets it while it is cheap to touch.
    constexpr std::size_t kSlotsAtOnce = std::size_t{1} << 16;
    link_memory_ = {};
    for (std::size_t first = 1; first <= keys_; first += kSlotsAtOnce) {
      slot_memory_.forget_first(first * sizeof(Slot));
      finish({view_.slots + first, std::min(kSlotsAtOnce, keys_ + 1 - first)});
    }
  }

 private:
  /// Zero if free; else some bits of the key's hash, above the number of its slot. Slot zero is
  /// never used, and matches no key.
  using Link = std::uint32_t;
  static constexpr Link kSlotMask = (Link{1} << 22) - 1;

  /// A batch may add this many keys before the table looks at how full it is.
  static constexpr std::size_t kSlack = BatchedTable<V>::kBatch + 1;
  static constexpr std::size_t kLead = BatchedTable<V>::kLead;
  static constexpr std::size_t kFewestKeys = 768;
  static constexpr std::size_t kMostKeys = kSlotMask - kSlack;
  /// Past this many keys, fresh memory costs more than sorting unless records do combine.
  static constexpr std::size_t kCheapKeys = std::size_t{3} << 18;
  /// They do if, of late, only one in this many has brought a new key.
  static constexpr std::size_t kRecordsPerNewKey = 3;
  /// Up to this many keys, the index is small enough to keep sparse, which avoids collisions.
  static constexpr std::size_t kSparseKeys = std::size_t{1} << 16;
  static constexpr std::size_t kMostKeyBytes = std::size_t{1} << 30;
  static constexpr std::size_t kLongestKey = 4096;
  static constexpr std::size_t kLongBatch = 128;
  /// After a table in which little combined, this many tables' worth of records go round it.
  static constexpr std::size_t kBypassedTables = 16;

  /// The table as a few values, which stay in registers while a batch is folded.
  struct View {
    Link* links;
    std::size_t last_link;
    Slot* slots;

    static Link tag(std::uint32_t hash) { return hash & ~kSlotMask; }
    [[nodiscard]] Link* home(std::uint32_t hash) const { return links + (hash & last_link); }

    /// Looks at two links, without a branch: a key is seldom further from its place.
    [[nodiscard]] Slot* likely_slot(std::uint32_t hash) const {
      const Link* pair = home(hash);
      return slots + (std::min(pair[0] ^ tag(hash), pair[1] ^ tag(hash)) & kSlotMask);
    }

    /// The link to the slot whose key `matches`, or else the free one where it belongs.
    template <class Matches>
    [[nodiscard, gnu::always_inline]] Link& probe(std::uint32_t hash, Matches matches) const {
      for (std::size_t index = hash & last_link;; index = (index + 1) & last_link) {
        const Link number = links[index] ^ tag(hash);
        if (links[index] == 0 || (number <= kSlotMask && matches(slots[number].key))) {
          return links[index];
        }
      }
    }
  };

  void fold_batch() override {
    const std::span<Entry> batch(this->entries.data(), std::exchange(this->queued, 0));
    task_.in_engine([&] {
      if (bypass_ == 0) return fold_short(batch);
      for (const Entry& entry : batch) bypass(entry.key.short_bytes(), entry.value);
    });
  }

  /// A pipeline: a key's link is fetched, later the slot it leads to, and later still it is folded.
  /// The first two stages run on past the batch, over stale entries, which does no harm.
  void fold_short(std::span<Entry> batch) {
    const View view = view_;
    const auto fetch_link = [&](Entry& entry) {
      entry.hash = entry.key.short_hash();
      __builtin_prefetch(view.home(entry.hash));
    };
    const auto fetch_slot = [&](Entry& entry) {
      entry.slot = view.likely_slot(entry.hash);
      __builtin_prefetch(entry.slot);
    };
    std::for_each_n(batch.data(), 2 * kLead, fetch_link);
    std::for_each_n(batch.data(), kLead, fetch_slot);
    for (Entry& entry : batch) {
      fetch_link((&entry)[2 * kLead]);
      fetch_slot((&entry)[kLead]);
      auto* slot = static_cast<Slot*>(entry.slot);
      if (slot->key == entry.key) [[likely]] {
        folder_.fold(slot->cell, entry.value, [&] { return entry.key.short_bytes(); });
      } else {
        fold_new_or_displaced(entry);
      }
    }
    after_folding(batch.size());
  }

  [[gnu::noinline]] void fold_new_or_displaced(const Entry& entry) {
    Slot* slot = find_or_add(entry, entry.key.short_hash(),
                             [&](const PackedKey& key) { return key == entry.key; });
    if (slot == nullptr) return;
    folder_.fold(slot->cell, entry.value, [&] { return entry.key.short_bytes(); });
  }

  void push_long(Text key, V value) override {
    task_.in_engine([&] {
      if (bypass_ > 0 || key.size() > kLongestKey) return bypass(key, value);
      Entry& entry = long_batch_[long_count_++];
      entry.key.low = PackedKey::location(queued_keys_.size(), key.size());
      entry.key.high = PackedKey::long_high(key);
      entry.value = value;

      queued_keys_.append(key);
      if (long_count_ == kLongBatch) fold_long_batch();
    });
  }

  void fold_long_batch() {
    const std::span<Entry> batch(long_batch_.data(), std::exchange(long_count_, 0));
    const View view = view_;
    for (Entry& entry : batch) {
      __builtin_prefetch(view.home(entry.key.long_hash()));
    }
    for (Entry& entry : batch) {
      entry.slot = view.likely_slot(entry.key.long_hash());
      __builtin_prefetch(entry.slot);
    }
    for (const Entry& entry : batch) {
      const PackedKey& key = static_cast<Slot*>(entry.slot)->key;
      const std::uint64_t location = key.high == entry.key.high ? key.low : 0;
      const Text kept = PackedKey{location, 0}.long_bytes(kept_keys_);
      for (const std::size_t at : {std::size_t{0}, kept.size() / 2, kept.size()}) {
        __builtin_prefetch(kept.data() + at);
      }
    }
    for (const Entry& entry : batch) {
      const Text bytes = entry.key.long_bytes(queued_keys_);
      Slot* slot = find_or_add(entry, entry.key.long_hash(), [&](const PackedKey& key) {
        return key.high == entry.key.high && equal_padded(key.long_bytes(kept_keys_), bytes);
      });
      if (slot != nullptr) {
        folder_.fold(slot->cell, entry.value, [&] { return bytes; });
      } else {
        view.slots[keys_].key.low = PackedKey::location(kept_keys_.size(), bytes.size());
        kept_keys_.end_at(copy_padded(kept_keys_.room(bytes.size()), bytes));
      }
    }
    queued_keys_.clear();
    after_folding(batch.size());
  }

  /// The slot whose key `matches`; or null, having started a new slot with `entry`.
  template <class Matches>
  [[gnu::always_inline]] Slot* find_or_add(const Entry& entry, std::uint32_t hash,
                                           Matches matches) {
    Link& link = view_.probe(hash, matches);
    if (link != 0) return view_.slots + (link & kSlotMask);
    Slot& slot = view_.slots[++keys_];
    link = View::tag(hash) | static_cast<Link>(keys_);
    slot.key = entry.key;
    Folder::start(slot.cell, entry.value);
    return nullptr;
  }

  void bypass(Text key, const V& value) {
    bypass_ -= bypass_ > 0 ? 1 : 0;
    task_.records->add(key, value_bytes(value, encoded_value_));
  }

  void after_folding(std::size_t count) {
    task_.records_read += count;
    folded_ += count;
    if (keys_ < room_ - room_ / 4) folded_before_last_quarter_ = folded_;
    const bool keys_fit = kept_keys_.size() < most_key_bytes_;
    if (keys_ < room_ && keys_fit) return;

    const bool few_are_new =
        (folded_ - folded_before_last_quarter_) / kRecordsPerNewKey > room_ / 4;
    if (keys_fit && room_ < most_keys_ && (room_ < kCheapKeys || few_are_new)) {
      const std::size_t more = room_ < kCheapKeys ? std::min(4 * room_, kCheapKeys) : 2 * room_;
      return make_room(std::min(more, most_keys_));
    }
    if (folded_ < keys_ + keys_ / 4) bypass_ = kBypassedTables * keys_;
    finish({view_.slots + 1, std::exchange(keys_, 0)});
    kept_keys_.clear();
    folded_ = folded_before_last_quarter_ = 0;
    make_room(bypass_ > 0 ? kFewestKeys : room_);
  }

  /// Builds a new index for up to `keys` keys.
  void make_room(std::size_t keys) {
    room_ = keys;
    // Beyond a small table, slots get all their address space at once and never move again.
    const std::size_t slots = (keys < kSparseKeys / 8 ? keys : most_keys_) + kSlack;
    if (slot_memory_.size() != slots * sizeof(Slot)) {
      const Pages old = std::exchange(slot_memory_, Pages::zeroed(slots * sizeof(Slot)));
      if (keys_ > 0) std::memcpy(slot_memory_.data(), old.data(), (keys_ + 1) * sizeof(Slot));
    }
    const std::size_t links = std::bit_ceil((keys <= kSparseKeys ? 8 : 2) * keys);
    link_memory_ = {};
    link_memory_ = Pages((links + 1) * sizeof(Link));
    // Even if it is zero: a page that is read before it is written faults twice.
    std::memset(link_memory_.data(), 0, link_memory_.size());
    view_ = {reinterpret_cast<Link*>(link_memory_.data()), links - 1,
             reinterpret_cast<Slot*>(slot_memory_.data())};

    const auto hash_of = [this](std::size_t number) {
      const PackedKey& key = view_.slots[std::min(number, keys_)].key;
      return key.is_long() ? key.long_hash() : key.short_hash();
    };
    for (std::size_t number = 1; number <= keys_; ++number) {
      __builtin_prefetch(view_.home(hash_of(number + kLead)));
      const std::uint32_t hash = hash_of(number);
      view_.probe(hash, [](const PackedKey&) { return false; }) =
          View::tag(hash) | static_cast<Link>(number);
    }
  }

  void finish(std::span<Slot> slots) {
    for (Slot& slot : slots) {
      folder_.finish(slot.cell,
                     slot.key.is_long() ? slot.key.long_bytes(kept_keys_) : slot.key.short_bytes());
    }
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
  std::size_t folded_ = 0;                      // Records since the table was last empty.
  std::size_t folded_before_last_quarter_ = 0;  // Of the room.
  std::size_t bypass_ = 0;                      // Records still to pass on uncombined.

  std::array<Entry, kLongBatch> long_batch_{};
  std::size_t long_count_ = 0;
  Buffer queued_keys_;
  Buffer encoded_value_;
};

}  // namespace millrace::detail
