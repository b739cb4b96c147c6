#pragma once

// Hadoop's order and hash, and random values, for every key type. It shares no code with the
// engine, which works on encoded bytes.

#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include <millrace/types.hpp>

#include "support/jobs.hpp"

namespace millrace::test {

/// Has `compare` (below, at or above zero), `hash` and `make`.
template <class T>
struct Model;

struct ModelLess {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return Model<T>::compare(a, b) < 0;
  }
};

/// Unlike `==`, it tells -0.0 from 0.0 and takes NaN as itself.
struct ModelEqual {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return Model<T>::compare(a, b) == 0;
  }
};

template <class K>
std::size_t partition_of(const K& key, std::size_t reducers) {
  return (Model<K>::hash(key) & 0x7fffffff) % reducers;
}

template <>
struct Model<Null> {
  static int compare(Null /*a*/, Null /*b*/) { return 0; }
  static std::uint32_t hash(Null /*key*/) { return 0; }
  static Null make(Random& /*random*/) { return {}; }
};

template <>
struct Model<bool> {
  static int compare(bool a, bool b) { return int{a} - int{b}; }
  static std::uint32_t hash(bool key) { return key ? 0 : 1; }
  static bool make(Random& random) { return random.one_in(2); }
};

template <std::integral T>
struct Model<T> {
  static int compare(T a, T b) { return int{a > b} - int{a < b}; }
  static std::uint32_t hash(T key) { return static_cast<std::uint32_t>(key); }
  static T make(Random& random) {
    if (random.one_in(8)) {
      return random.pick({std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), T{0}});
    }
    const std::size_t shift = random.below(64);
    const std::uint64_t bits = random.bits() >> shift;
    return static_cast<T>(random.one_in(2) ? bits : ~bits);
  }
};

template <std::floating_point T>
struct Model<T> {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  using Limits = std::numeric_limits<T>;

  static int compare(T a, T b) {
    if (std::isnan(a) || std::isnan(b)) return int{std::isnan(a)} - int{std::isnan(b)};
    return a == b ? int{std::signbit(b)} - int{std::signbit(a)} : int{a > b} - int{a < b};
  }
  static std::uint32_t hash(T key) {
    return static_cast<std::uint32_t>(std::bit_cast<Bits>(std::isnan(key) ? T{NAN} : key));
  }
  static T make(Random& random) {
    if (random.one_in(2)) return std::bit_cast<T>(static_cast<Bits>(random.bits()));
    const T size = random.pick({T{0}, T{1}, Limits::denorm_min(), Limits::max(), Limits::infinity(),
                                Limits::quiet_NaN(), std::bit_cast<T>(~Bits{0})});
    return random.one_in(2) ? size : -size;
  }
};

template <>
struct Model<std::string> {
  static int compare(const std::string& a, const std::string& b) { return a.compare(b); }
  static std::uint32_t hash(const std::string& key) {
    std::uint32_t hash = 1;
    for (const char byte : key) hash = 31 * hash + static_cast<std::int8_t>(byte);
    return hash;
  }
  static std::string make(Random& random) { return random.awkward_text(); }
};

template <class T>
struct Model<Descending<T>> {
  static int compare(const T& a, const T& b) { return Model<T>::compare(b, a); }
  static std::uint32_t hash(const T& key) { return Model<T>::hash(key); }
  static Descending<T> make(Random& random) { return Model<T>::make(random); }
};

template <class T>
struct Model<std::vector<T>> {
  static int compare(const std::vector<T>& a, const std::vector<T>& b) {
    for (std::size_t i = 0; i < a.size() && i < b.size(); ++i) {
      if (const int order = Model<T>::compare(a[i], b[i])) return order;
    }
    return Model<std::size_t>::compare(a.size(), b.size());
  }
  static std::uint32_t hash(const std::vector<T>& key) {
    std::uint32_t hash = 0;
    for (const T& element : key) hash = 31 * hash + Model<T>::hash(element);
    return hash;
  }
  static std::vector<T> make(Random& random) {
    std::vector<T> elements;
    while (!random.one_in(3)) elements.push_back(Model<T>::make(random));
    return elements;
  }
};

/// `Tuple` is a pair or tuple of `Parts`, or of references to them.
template <class... Parts>
struct TupleModel {
  template <std::size_t I>
  using Part = Model<std::tuple_element_t<I, std::tuple<Parts...>>>;

  template <class Tuple, std::size_t I = 0>
  static int compare(const Tuple& a, const Tuple& b) {
    if constexpr (I < sizeof...(Parts)) {
      const int order = Part<I>::compare(std::get<I>(a), std::get<I>(b));
      return order != 0 ? order : compare<Tuple, I + 1>(a, b);
    }
    return 0;
  }
  template <class Tuple>
  static std::uint32_t hash(const Tuple& key) {
    std::uint32_t hash = 0;
    std::apply([&](const Parts&... part) { ((hash = 31 * hash + Model<Parts>::hash(part)), ...); },
               key);
    return hash;
  }
};

template <class... Parts>
struct Model<std::tuple<Parts...>> : TupleModel<Parts...> {
  static std::tuple<Parts...> make(Random& random) { return {Model<Parts>::make(random)...}; }
};

template <class A, class B>
struct Model<std::pair<A, B>> : TupleModel<A, B> {
  static std::pair<A, B> make(Random& random) {
    return {Model<A>::make(random), Model<B>::make(random)};
  }
};

/// Records whose keys are drawn, unevenly, from at most `distinct`.
template <class K, class V>
Pairs<K, V> random_records(Random& random, std::size_t count, std::size_t distinct) {
  std::vector<K> keys;
  while (keys.size() < distinct) keys.push_back(Model<K>::make(random));
  Pairs<K, V> records;
  while (records.size() < count) {
    const K& key = keys[random.skewed_below(distinct)];
    records.emplace_back(key, Model<V>::make(random));
  }
  return records;
}

/// Each key with its values in input order, as the reducers see them one after another.
template <class K, class V>
Pairs<K, std::vector<V>> shuffled(const Pairs<K, V>& records, std::size_t reducers) {
  std::vector<std::map<K, std::vector<V>, ModelLess>> partitions(reducers);
  for (const auto& [key, value] : records) {
    partitions[partition_of(key, reducers)][key].push_back(value);
  }
  Pairs<K, std::vector<V>> groups;
  for (auto& partition : partitions) {
    for (auto& [key, values] : partition) groups.emplace_back(key, std::move(values));
  }
  return groups;
}

}  // namespace millrace::test
