#pragma once

// Turns typed partitioners and comparators into functions of encoded records.

#include <millrace/detail/codec/value_codec.hpp>
#include <millrace/detail/codec/writable.hpp>
#include <millrace/detail/plan.hpp>

namespace millrace::detail {

template <class K>
Partitioner hash_partitioner() {
  const auto choose = [](const void*, Text key, Text, std::size_t partitions) -> std::int64_t {
    if constexpr (String<K>) {
      return partition_of_hash(hadoop_hash(key), partitions);
    } else {
      return partition_of_hash(hadoop_hash(DecodedKey<K>().decode(key)), partitions);
    }
  };
  return {Partitioner::Kind::hash, {choose}};
}

template <class K, std::size_t N>
Partitioner group_partitioner() {
  const auto choose = [](const void*, Text key, Text, std::size_t partitions) -> std::int64_t {
    return partition_of_hash(hadoop_hash_of_fields<N>(DecodedKey<K>().decode(key)), partitions);
  };
  return {Partitioner::Kind::hash_of_group, {choose}};
}

template <class K, class V, class F>
Partitioner user_partitioner(F function) {
  constexpr bool kByKey = std::invocable<const F&, const K&, std::size_t>;
  const auto choose = [](const void* stored, Text key, Text bytes, std::size_t partitions) {
    const F& call = *static_cast<const F*>(stored);
    if constexpr (kByKey) {
      return static_cast<std::int64_t>(call(DecodedKey<K>().decode(key), partitions));
    } else {
      V value{};
      decode_value(bytes, value);
      return static_cast<std::int64_t>(call(DecodedKey<K>().decode(key), value, partitions));
    }
  };
  return {kByKey ? Partitioner::Kind::by_key : Partitioner::Kind::by_key_and_value,
          {choose, Shared::make<F>(std::move(function))}};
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
                                  const std::function<Text(std::uint64_t)>& key_of,
                                  const std::function<void(KeyOrder::Records)>& on_tie) {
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
    for (std::size_t first = 0, end = 1; on_tie && end < records.size(); first = end++) {
      while (end < records.size() && !less(keyed[first].first, keyed[end].first)) ++end;
      if (end - first > 1) on_tie(records.subspan(first, end - first));
    }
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
