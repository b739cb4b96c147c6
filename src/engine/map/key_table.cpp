#include <sys/random.h>
#include <xxhash.h>

#include <cassert>

#include <millrace/detail/combine/key_table.hpp>

#include "base/io/system_error.hpp"

namespace millrace::detail {

namespace {

constexpr std::size_t kSlack = KeyTable::kBatch + 1;
constexpr std::size_t kMinKeys = 768;
constexpr std::size_t kMaxKeys = KeyTable::kSlotMask - kSlack;
constexpr std::size_t kMaxKeyBytes = std::size_t{1} << 30;
/// After a table in which little combined, this many tables' worth of records go round it.
constexpr std::size_t kBypassedTables = 16;

struct Secrets {
  HashSeed short_keys;
  std::array<char, XXH3_SECRET_DEFAULT_SIZE> long_keys;
};

/// Random for each process, so that no input can be made of keys that collide. Slots are in the
/// order of arrival, so no result depends on it.
const Secrets& secrets() {
  static const Secrets chosen = [] {
    Secrets random{};
    if (::getentropy(&random, sizeof random) != 0) throw_system_error(errno, "seed a hash", {});
    return random;
  }();
  return chosen;
}

}  // namespace

KeyTable::KeyTable(const Limits& limits, std::size_t slot_size)
    : limits_(limits),
      slot_size_(slot_size),
      max_keys_(std::clamp(
          std::min(limits.memory * 5 / 8 / (slot_size + 4 * sizeof(Link)), limits.max_keys),
          kMinKeys, kMaxKeys)),
      max_key_bytes_(std::min(limits.memory / 4, kMaxKeyBytes)),
      long_key_secret_(secrets().long_keys.data()) {
  make_room(kMinKeys);
}

KeyTable::~KeyTable() = default;

/// The link to the slot whose key `matches`, or else the free one where it belongs.
template <class Matches>
KeyTable::Link& KeyTable::probe(std::uint32_t hash, Matches matches) const {
  for (std::size_t index = hash & view_.last_link;; index = (index + 1) & view_.last_link) {
    Link& link = view_.links[index];
    const Link slot = link ^ View::tag(hash);
    if (link == 0 || (slot <= kSlotMask && matches(key_in(slot)))) return link;
  }
}

template <class Matches>
KeyTable::Found KeyTable::find_or_add(PackedKey key, std::uint32_t hash, Matches matches) {
  Link& link = probe(hash, matches);
  if (link != 0) return {link & kSlotMask, false};
  const auto slot = static_cast<Link>(++keys_);
  assert(slot <= kSlotMask && (slot + 1) * slot_size_ <= slot_memory_.size());
  link = View::tag(hash) | slot;
  key_in(slot) = key;
  return {slot, true};
}

KeyTable::Found KeyTable::find_or_add(PackedKey short_key) {
  return find_or_add(short_key, short_key.short_hash(view_.seed),
                     [&](const PackedKey& key) { return key == short_key; });
}

inline KeyTable::Found KeyTable::find_or_add_long(PackedKey hashed, Text bytes) {
  const PackedKey wanted{PackedKey::location(kept_keys_.size(), bytes.size()), hashed.high};
  const Found found = find_or_add(wanted, wanted.long_hash(), [&](const PackedKey& key) {
    return key.high == wanted.high && equal_padded(key.long_bytes(kept_keys_), bytes);
  });
  if (found.is_new) kept_keys_.end_at(copy_padded(kept_keys_.room(bytes.size()), bytes));
  return found;
}

std::size_t KeyTable::queue_long(Text key) {
  const std::uint64_t hash =
      XXH3_64bits_withSecret(key.data(), key.size(), long_key_secret_, XXH3_SECRET_DEFAULT_SIZE);
  queued_[queued_count_] = {PackedKey::location(queued_bytes_.size(), key.size()),
                            hash | PackedKey::kLongTag};
  queued_bytes_.append(key);
  return queued_count_++;
}

std::span<const KeyTable::Found> KeyTable::find_or_add_queued() {
  const std::span<const PackedKey> batch(queued_.data(), std::exchange(queued_count_, 0));
  // Each pass fetches what the next one reads: the link, the slot, the key's bytes.
  const View view = view_;
  for (const PackedKey& wanted : batch) __builtin_prefetch(view.home(wanted.long_hash()));
  for (std::size_t i = 0; i < batch.size(); ++i) {
    found_[i].slot = static_cast<Link>(view.likely_slot(batch[i].long_hash()));
    __builtin_prefetch(&key_in(found_[i].slot));
  }
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const PackedKey& key = key_in(found_[i].slot);
    const Text kept = PackedKey{key.high == batch[i].high ? key.low : 0, 0}.long_bytes(kept_keys_);
    for (const std::size_t at : {0UZ, kept.size() / 2, kept.size()}) {
      __builtin_prefetch(kept.data() + at);
    }
  }
  for (std::size_t i = 0; i < batch.size(); ++i) {
    found_[i] = find_or_add_long(batch[i], batch[i].long_bytes(queued_bytes_));
  }
  queued_bytes_.clear();
  return {found_.data(), batch.size()};
}

std::span<const KeyTable::Found> KeyTable::find_or_copy(const KeyTable& other,
                                                        std::span<const Hashed> slots) {
  assert(slots.size() <= kLongBatch && other.slot_size_ == slot_size_);
  const bool mostly_long = other.kept_keys_.size() > 4 * other.keys_;
  // As above, each pass fetches what the next one reads.
  const View view = view_;
  for (const Hashed& each : slots) {
    __builtin_prefetch(view.home(each.hash));
    __builtin_prefetch(&other.key_in(each.slot));
  }
  for (std::size_t i = 0; i < slots.size(); ++i) {
    found_[i] = {static_cast<Link>(view.likely_slot(slots[i].hash)), false};
    __builtin_prefetch(&key_in(found_[i].slot), 1);
  }
  for (std::size_t i = 0; mostly_long && i < slots.size(); ++i) {
    const PackedKey& wanted = other.key_in(slots[i].slot);
    const PackedKey& likely = key_in(found_[i].slot);
    __builtin_prefetch(other.bytes_of(wanted).data());
    if (likely.is_long()) __builtin_prefetch(bytes_of(likely).data());
  }
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const PackedKey& wanted = other.key_in(slots[i].slot);
    if (wanted.is_long()) {
      found_[i] = find_or_add_long(wanted, other.bytes_of(wanted));
    } else if (key_in(found_[i].slot) != wanted) {
      found_[i] =
          find_or_add(wanted, slots[i].hash, [&](const PackedKey& key) { return key == wanted; });
    }
    if (!found_[i].is_new) continue;
    Buffer::copy_to(reinterpret_cast<char*>(&key_in(found_[i].slot) + 1),
                    {reinterpret_cast<const char*>(&wanted + 1), slot_size_ - sizeof wanted});
  }
  return {found_.data(), slots.size()};
}

bool KeyTable::must_empty_after(std::size_t records) {
  folded_ += records;
  if (keys_ < room_ - room_ / 4) folded_before_last_quarter_ = folded_;
  if (kept_keys_.size() >= max_key_bytes_) return true;
  if (keys_ < room_) return false;

  const std::size_t recent = folded_ - folded_before_last_quarter_;
  const bool few_are_new = recent * limits_.max_new_percent / 100 > room_ / 4;
  const std::size_t cheap = limits_.cheap_keys;
  if (room_ == max_keys_ || (room_ >= cheap && !few_are_new)) return true;
  make_room(std::min(room_ < cheap ? std::min(4 * room_, cheap) : 2 * room_, max_keys_));
  // A step that ends at a limit can be smaller than the last batch, and leave no room for the next.
  return keys_ >= room_;
}

std::size_t KeyTable::records_to_bypass() const {
  return folded_ < keys_ + keys_ / 4 ? kBypassedTables * keys_ : 0;
}

void KeyTable::clear(bool shrink) {
  kept_keys_.clear();
  keys_ = folded_ = folded_before_last_quarter_ = 0;
  make_room(shrink ? kMinKeys : room_);
}

void KeyTable::release_before(std::size_t slot) {
  link_memory_ = {};
  slot_memory_.forget_first(slot * slot_size_);
}

/// Builds a new index for up to `keys` keys.
void KeyTable::make_room(std::size_t keys) {
  room_ = keys;
  const std::size_t slots = (keys < limits_.settled_keys ? keys : max_keys_) + kSlack;
  if (slot_memory_.size() != slots * slot_size_) {
    const Pages old = std::exchange(slot_memory_, Pages::zeroed(slots * slot_size_));
    if (keys_ > 0) std::memcpy(slot_memory_.data(), old.data(), (keys_ + 1) * slot_size_);
  }
  const std::size_t links = std::bit_ceil((keys <= limits_.sparse_keys / 4 ? 8
                                           : keys <= limits_.sparse_keys   ? 4
                                                                           : 2) *
                                          keys);
  if (link_memory_.size() != (links + 1) * sizeof(Link)) {
    link_memory_ = {};
    link_memory_ = Pages((links + 1) * sizeof(Link));
  }
  // Even if it is zero: a page that is read before it is written faults twice.
  std::memset(link_memory_.data(), 0, link_memory_.size());
  view_ = {link_memory_.as_array_of<Link>(), links - 1, secrets().short_keys};

  constexpr std::size_t kLead = 32;
  for (std::size_t slot = 1; slot <= keys_; ++slot) {
    __builtin_prefetch(view_.home(hash_of(std::min(slot + kLead, keys_))));
    const std::uint32_t hash = hash_of(slot);
    probe(hash, [](const PackedKey&) { return false; }) = View::tag(hash) | static_cast<Link>(slot);
  }
}

}  // namespace millrace::detail
