#pragma once

// Turns typed partitioners and comparators into functions of encoded records.

#include <millrace/detail/plan.hpp>
#include <millrace/detail/value_codec.hpp>
#include <millrace/detail/writable.hpp>

namespace millrace::detail {

template <class K>
Partitioner hash_partitioner() {
  return {Partitioner::Kind::hash, [](Text key, Text, std::size_t partitions) -> std::int64_t {
            return partition_of_hash(hadoop_hash(DecodedKey<Viewed<K>>().decode(key)), partitions);
          }};
}

template <class K, std::size_t N>
Partitioner group_partitioner() {
  return {
      Partitioner::Kind::hash_of_group, [](Text key, Text, std::size_t partitions) -> std::int64_t {
        return partition_of_hash(hadoop_hash_of_fields<N>(DecodedKey<K>().decode(key)), partitions);
      }};
}

template <class K, class V, class F>
Partitioner user_partitioner(F choose) {
  if constexpr (std::invocable<const F&, const K&, std::size_t>) {
    return {Partitioner::Kind::by_key,
            [choose = std::move(choose)](Text key, Text, std::size_t partitions) {
              return static_cast<std::int64_t>(choose(DecodedKey<K>().decode(key), partitions));
            }};
  } else {
    return {
        Partitioner::Kind::by_key_and_value,
        [choose = std::move(choose)](Text key, Text bytes, std::size_t partitions) {
          V value{};
          decode_value(bytes, value);
          return static_cast<std::int64_t>(choose(DecodedKey<K>().decode(key), value, partitions));
        }};
  }
}

template <class K, class F>
std::function<bool(Text, Text)> key_relation(F relation) {
  static_assert(std::is_invocable_r_v<bool, const F&, const K&, const K&> &&
                    std::same_as<std::invoke_result_t<const F&, const K&, const K&>, bool>,
                "A comparator takes two of the mapper's keys and returns bool, not -1, 0 or 1.");
  return [relation = std::move(relation)](Text a, Text b) -> bool {
    if constexpr (std::same_as<K, Text>) {
      return relation(a, b);
    } else {
      return relation(DecodedKey<K>().decode(a), DecodedKey<K>().decode(b));
    }
  };
}

template <class K, class Less>
auto key_sorter(Less less) {
  return [less = std::move(less)](std::span<std::uint64_t> records,
                                  const std::function<Text(std::uint64_t)>& key_of) {
    Scratch scratch;
    std::vector<std::pair<K, std::uint64_t>> keyed(records.size());
    for (std::size_t i = 0; i < records.size(); ++i) {
      Text bytes = key_of(records[i]);
      take_key(bytes, keyed[i].first, scratch);
      keyed[i].second = records[i];
    }
    std::stable_sort(keyed.begin(), keyed.end(),
                     [&](const auto& a, const auto& b) { return less(a.first, b.first); });
    for (std::size_t i = 0; i < records.size(); ++i) records[i] = keyed[i].second;
  };
}

/// The bytes that a key's first `N` fields take, where more fields follow.
template <class K, std::size_t N>
std::size_t length_of_fields(Text bytes) {
  Text rest = bytes;
  K key{};
  Scratch scratch;
  for_first_fields<N>(key, [&](auto& field, auto) { take_key<false>(rest, field, scratch); });
  return bytes.size() - rest.size();
}

}  // namespace millrace::detail
