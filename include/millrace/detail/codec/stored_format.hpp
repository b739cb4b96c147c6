#pragma once

// Records between jobs: a varint for each length, then the encoded key and value.

#include <millrace/detail/codec/value_codec.hpp>
#include <millrace/input_format.hpp>

namespace millrace::detail {

inline void store_record(Buffer& out, Text key, Text value) {
  char* at = out.room(2 * kLongestVarint + key.size() + value.size());
  at = put_varint(put_varint(at, key.size()), value.size());
  out.end_at(Buffer::copy_to(Buffer::copy_to(at, key), value));
}

/// Takes the key and value of a whole record off the front of `bytes`.
inline std::pair<Text, Text> take_stored(Text& bytes) {
  const char* at = bytes.data();
  const std::size_t key_size = take_varint(at);
  const std::size_t value_size = take_varint(at);
  bytes = {at + key_size + value_size, bytes.data() + bytes.size()};
  return {{at, key_size}, {at + key_size, value_size}};
}

std::size_t whole_stored_records(Text bytes);

template <class K, class V>
class StoredFormat final : public InputFormat<K, V> {
 public:
  [[nodiscard]] Framing::Splitting splitting() const override {
    return Framing::Splitting::from_start;
  }
  [[nodiscard]] bool is_text() const override { return false; }
  [[nodiscard]] std::size_t whole_records(const Block& block, bool /*at_end*/) const override {
    return whole_stored_records(block.bytes);
  }

  void parse(const Block& block, Records<K, V>& records) const override {
    for (Text rest = block.bytes; !rest.empty();) {
      auto [key, value] = take_stored(rest);
      auto& record = *records.extend(1);
      record.offset = block.offset;
      take_key(key, record.key, records.scratch());
      decode_value(value, record.value);
    }
  }
};

}  // namespace millrace::detail
