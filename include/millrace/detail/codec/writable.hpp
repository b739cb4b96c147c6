#pragma once

// What Hadoop's Writable of a type would give: its hash code and its serialized size.

#include <millrace/detail/codec/key_codec.hpp>

namespace millrace::detail {

template <class T>
std::uint32_t hadoop_hash(const T& key);

template <std::size_t N, class T>
std::uint32_t hadoop_hash_of_fields(const T& key) {
  std::uint32_t hash = 0;
  for_first_fields<N>(key, [&](const auto& field, auto) { hash = 31 * hash + hadoop_hash(field); });
  return hash;
}

template <class T>
std::uint32_t hadoop_hash(const T& key) {
  if constexpr (std::same_as<T, bool>) {
    return key ? 0 : 1;
  } else if constexpr (std::integral<T>) {
    return static_cast<std::uint32_t>(key);
  } else if constexpr (Float<T>) {
    return static_cast<std::uint32_t>(canonical_bits(key));
  } else if constexpr (String<T>) {
    std::uint32_t hash = 1;
    for (const char byte : key) hash = 31 * hash + hadoop_hash(static_cast<signed char>(byte));
    return hash;
  } else if constexpr (Time<T>) {
    return hadoop_hash(ticks_of(key));
  } else if constexpr (std::same_as<T, Sum>) {
    return hadoop_hash(key.value());
  } else if constexpr (Optional<T>) {
    return key ? hadoop_hash(*key) : 0;
  } else if constexpr (Vector<T>) {
    std::uint32_t hash = 0;
    for (const typename T::value_type& element : key) hash = 31 * hash + hadoop_hash(element);
    return hash;
  } else if constexpr (Reversed<T>) {
    return hadoop_hash(key.value);
  } else if constexpr (Composite<T>) {
    return hadoop_hash_of_fields<kFieldCount<T>>(key);
  } else {
    return 0;
  }
}

inline std::uint32_t partition_of_hash(std::uint32_t hash, std::size_t partitions) {
  return (hash & 0x7fffffff) % static_cast<std::uint32_t>(partitions);
}

/// Out of line, or GCC would work it out for every short text too, to save a branch.
[[gnu::const]] std::size_t writable_size_of_long_text(std::size_t size) noexcept;

template <class T>
std::size_t writable_size(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return sizeof value;
  } else if constexpr (String<T>) {
    return value.size() < 128 ? value.size() + 1 : writable_size_of_long_text(value.size());
  } else if constexpr (Time<T> || std::same_as<T, Sum>) {
    return sizeof(std::int64_t);
  } else if constexpr (Optional<T>) {
    return 1 + (value ? writable_size(*value) : 0);
  } else if constexpr (Vector<T>) {
    std::size_t size = sizeof(std::int32_t);
    for (const typename T::value_type& element : value) size += writable_size(element);
    return size;
  } else if constexpr (Reversed<T>) {
    return writable_size(value.value);
  } else if constexpr (Composite<T>) {
    std::size_t size = 0;
    for_each_field(value, [&](const auto& field, auto) { size += writable_size(field); });
    return size;
  } else {
    return 0;
  }
}

}  // namespace millrace::detail
