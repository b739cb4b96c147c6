#pragma once

#include <algorithm>
#include <span>

#include <millrace/detail/combine/packed_key.hpp>

namespace millrace::detail {

/// The keys of a combining table, and the policy by which it grows. Each slot starts with a
/// `PackedKey`; the rest of it is the caller's.
///
/// Slots lie in the order in which their keys were first seen, so frequent keys share a few pages.
/// A small open-addressing index of four-byte links finds them.
class KeyTable {
 public:
  /// Zero if free; else some bits of the key's hash, above the number of its slot. Slot zero is
  /// never used, and matches no key.
  using Link = std::uint32_t;
  static constexpr Link kSlotMask = (Link{1} << 22) - 1;

  /// So many keys may be added between calls of `must_empty_after`.
  static constexpr std::size_t kBatch = 768;
  static constexpr std::size_t kLongBatch = 128;
  static constexpr std::size_t kLongestKey = 4096;

  /// The index as a few values, which stay in registers while a batch is folded.
  struct View {
    Link* links;
    std::size_t last_link;
    HashSeed seed;

    static Link tag(std::uint32_t hash) { return hash & ~kSlotMask; }
    [[nodiscard]] Link* home(std::uint32_t hash) const { return links + (hash & last_link); }

    /// Looks at two links, without a branch: a key is seldom further from its place.
    [[nodiscard]] std::size_t likely_slot(std::uint32_t hash) const {
      const Link* pair = home(hash);
      return std::min(pair[0] ^ tag(hash), pair[1] ^ tag(hash)) & kSlotMask;
    }
  };

  struct Found {
    std::uint32_t slot;
    bool is_new;
  };

  struct Hashed {
    std::uint32_t slot;
    std::uint32_t hash;
  };

  struct Limits {
    std::size_t memory;
    std::size_t max_keys = kSlotMask;
    /// Past this many keys, fresh memory costs more than sorting unless records do combine.
    std::size_t cheap_keys = std::size_t{3} << 18;
    /// They do if, of late, no more than this share has brought a new key.
    std::size_t max_new_percent = 33;
    /// Up to this many keys, the index is small enough to keep sparse, which avoids collisions.
    std::size_t sparse_keys = std::size_t{1} << 16;
    /// From this many keys, the slots get all their address space, in huge pages, and move no more.
    std::size_t settled_keys = std::size_t{1} << 13;
  };

  KeyTable(const Limits& limits, std::size_t slot_size);
  ~KeyTable();

  [[nodiscard]] View view() const { return view_; }
  /// Those from 1 to `size()` are in use. They move only in `must_empty_after` and `clear`.
  template <class Slot>
  [[nodiscard]] Slot* slots() const {
    return slot_memory_.as_array_of<Slot>();
  }
  [[nodiscard]] std::size_t size() const { return keys_; }
  [[nodiscard]] std::size_t slot_size() const { return slot_size_; }
  [[nodiscard]] PackedKey& key_in(std::size_t slot) const {
    return *reinterpret_cast<PackedKey*>(slot_memory_.data() + slot * slot_size_);
  }
  /// The same in every table of a process.
  [[nodiscard]] std::uint32_t hash_of(std::size_t slot) const {
    const PackedKey& key = key_in(slot);
    return key.is_long() ? key.long_hash() : key.short_hash(view_.seed);
  }
  [[nodiscard]] Text bytes_of(const PackedKey& key) const {
    return key.is_long() ? key.long_bytes(kept_keys_) : key.short_bytes();
  }

  Found find_or_add(PackedKey short_key);
  /// Long keys are looked up together. Returns this one's place among at most `kLongBatch`.
  std::size_t queue_long(Text key);
  std::span<const Found> find_or_add_queued();
  /// Looks up the keys of at most `kLongBatch` slots of `other`, and copies the slots of new ones.
  std::span<const Found> find_or_copy(const KeyTable& other, std::span<const Hashed> slots);

  /// Notes that so many more records were folded, and grows if need be and if that pays.
  [[nodiscard]] bool must_empty_after(std::size_t records);
  /// How many records had better go round the table, if few have combined in it.
  [[nodiscard]] std::size_t records_to_bypass() const;
  void clear(bool shrink = false);
  /// For a table that is being emptied for good: frees the index, and the slots before `slot`.
  void release_before(std::size_t slot);

 private:
  template <class Matches>
  Link& probe(std::uint32_t hash, Matches matches) const;
  template <class Matches>
  Found find_or_add(PackedKey key, std::uint32_t hash, Matches matches);
  Found find_or_add_long(PackedKey hashed, Text bytes);
  void make_room(std::size_t keys);

  Limits limits_;
  std::size_t slot_size_;
  std::size_t max_keys_;
  std::size_t max_key_bytes_;
  const char* long_key_secret_;

  Pages link_memory_;
  Pages slot_memory_;
  View view_{};
  Buffer kept_keys_;
  std::size_t keys_ = 0;
  std::size_t room_ = 0;
  std::size_t folded_ = 0;                      // Records since the table was last empty.
  std::size_t folded_before_last_quarter_ = 0;  // Of the room.

  std::array<PackedKey, kLongBatch> queued_{};
  std::array<Found, kLongBatch> found_{};
  std::size_t queued_count_ = 0;
  Buffer queued_bytes_;
};

}  // namespace millrace::detail
