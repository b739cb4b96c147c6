#pragma once

// The front of the combining table: `write` only packs the key and queues it, so that the table can
// wait for the memory of many keys at once.

#include <array>

#include <millrace/detail/current_block.hpp>
#include <millrace/detail/key_codec.hpp>

namespace millrace::detail {

/// A key of up to 15 bytes, zero-filled, with its length plus one in the last byte. For a longer
/// key, `high` is its hash under `kLongTag`, and `low` says where its bytes are kept.
struct PackedKey {
  static constexpr std::size_t kLongestShort = 15;
  static constexpr std::uint64_t kLongTag = std::uint64_t{0xff} << 56;

  std::uint64_t low;
  std::uint64_t high;

  static std::uint64_t tag(std::size_t size) { return std::uint64_t{size + 1} << 56; }

  /// Reads 16 bytes, whatever `size` is.
  static PackedKey from_padded(const char* data, std::size_t size) {
    // For each size, the bytes to keep in each word and the tag; a table saves three shifts.
    static constexpr auto kShapes = [] {
      std::array<std::array<std::uint64_t, kLongestShort + 1>, 3> shapes{};
      for (std::size_t length = 0; length <= kLongestShort; ++length) {
        for (std::size_t byte = 0; byte < length; ++byte) {
          shapes[byte / 8][length] |= std::uint64_t{0xff} << (byte % 8 * 8);
        }
        shapes[2][length] = std::uint64_t{length + 1} << 56;
      }
      return shapes;
    }();
    return {load<std::uint64_t>(data) & kShapes[0][size],
            (load<std::uint64_t>(data + 8) & kShapes[1][size]) | kShapes[2][size]};
  }

  /// Reads only the key's own bytes.
  static PackedKey from_text(Text key) {
    const char* data = key.data();
    const std::size_t size = key.size();
    if (size >= 8) {
      const auto last = load<std::uint64_t>(data + size - 8);
      return {load<std::uint64_t>(data), ((last >> 8) >> (8 * (15 - size))) | tag(size)};
    }
    if (size >= 4) {
      const std::uint64_t last = load<std::uint32_t>(data + size - 4);
      return {load<std::uint32_t>(data) | (last << (8 * (size - 4))), tag(size)};
    }
    if (size == 0) return {0, tag(0)};
    const auto byte = [&](std::size_t i) {
      return std::uint64_t{load<std::uint8_t>(data + i)} << (8 * i);
    };
    return {byte(0) | byte(size / 2) | byte(size - 1), tag(size)};
  }

  static std::uint64_t long_high(Text key);
  static std::uint64_t location(std::size_t kept_at, std::size_t size) {
    return kept_at << 32 | size;
  }

  bool operator==(const PackedKey& other) const {
    return ((low ^ other.low) | (high ^ other.high)) == 0;
  }

  [[nodiscard]] bool is_long() const { return high >= kLongTag; }
  [[nodiscard]] Text short_bytes() const {
    return {reinterpret_cast<const char*>(this), static_cast<std::size_t>(high >> 56) - 1};
  }
  [[nodiscard]] Text long_bytes(const Buffer& kept) const {
    return {kept.data() + (low >> 32), static_cast<std::uint32_t>(low)};
  }

  /// The high bits choose the link.
  [[nodiscard]] std::uint64_t short_hash() const {
    const std::uint64_t a = low ^ 0xa0761d6478bd642f;
    const std::uint64_t b = high ^ 0xe7037ed1a0b428db;
    return (a * b ^ static_cast<std::uint64_t>(__uint128_t{a} * b >> 64)) * 0x9e3779b97f4a7c15;
  }
  [[nodiscard]] std::uint64_t long_hash() const { return high << 8; }
};

/// What the engine knows of a combining table, whatever its types.
class AnyTable {
 public:
  virtual ~AnyTable() = default;
  /// Hands on everything queued or held.
  virtual void drain() = 0;
};

template <class V>
class KeyQueue : public AnyTable {
 public:
  template <class K>
  [[gnu::always_inline]] void push(const K& key, const V& value) {
    if constexpr (std::is_arithmetic_v<K>) {
      push_short({encode_number(key), PackedKey::tag(sizeof key)}, value);
    } else {
      const Text bytes = key_bytes(key, encoded_);
      if (bytes.size() > PackedKey::kLongestShort) [[unlikely]] {
        push_long(bytes, value);
      } else if (current_block.index_of(bytes.data()) < current_block.size) [[likely]] {
        push_short(PackedKey::from_padded(bytes.data(), bytes.size()), value);
      } else {
        push_short(PackedKey::from_text(bytes), value);
      }
    }
  }

 protected:
  struct Entry {
    PackedKey key;
    std::size_t place;  ///< For the table's use while it folds.
    V value;
  };
  static constexpr std::size_t kBatch = 768;
  /// How many entries ahead the table fetches memory, at each of two stages.
  static constexpr std::size_t kLead = 32;

  /// Empties `batch_` into the table.
  virtual void fold_batch() = 0;
  virtual void push_long(Text key, V value) = 0;

  std::array<Entry, kBatch + 2 * kLead> batch_{};
  Entry* next_ = batch_.data();

 private:
  [[gnu::always_inline]] void push_short(PackedKey key, const V& value) {
    Entry* entry = next_;
    next_ = entry + 1;
    entry->key = key;
    entry->value = value;
    if (entry == &batch_[kBatch - 1]) [[unlikely]] {
      fold_batch();
    }
  }

  Buffer encoded_;
};

}  // namespace millrace::detail
