#pragma once

#include <iterator>

#include <millrace/detail/convert.hpp>
#include <millrace/detail/plan.hpp>
#include <millrace/detail/stored_format.hpp>

namespace millrace::detail {

template <class Range>
concept InputRange = requires(const std::remove_cvref_t<Range>& range) {
  std::begin(range) != std::end(range);
};

template <class Range>
concept IndexedRange = requires(const Range& range) {
  std::size(range);
  std::begin(range)[0];
};

/// A range that can be indexed: the caller's own if it is an lvalue, else one that we keep.
template <class Range>
auto hold_range(Range&& range) {
  using Held = std::remove_cvref_t<Range>;
  if constexpr (!IndexedRange<Held>) {
    auto copy = std::make_shared<std::vector<std::remove_cvref_t<decltype(*std::begin(range))>>>();
    for (const auto& element : range) copy->push_back(element);
    return copy;
  } else if constexpr (std::is_lvalue_reference_v<Range>) {
    return &std::as_const(range);
  } else {
    return std::make_shared<const Held>(std::forward<Range>(range));
  }
}

/// Pairs are keys and values; any other element is a value, keyed by its index.
template <class K, class V, class Range>
MemoryInput memory_input(Range&& range) {
  auto held = hold_range(std::forward<Range>(range));
  const auto store = [held](std::size_t index, Buffer& block, Buffer& key, Buffer& value) {
    const auto& element = std::begin(*held)[static_cast<std::ptrdiff_t>(index)];
    if constexpr (kIsInstance<std::remove_cvref_t<decltype(element)>, std::pair>) {
      store_record(block, key_bytes(as_declared<K>(element.first), key),
                   value_bytes(as_declared<V>(element.second), value));
    } else {
      store_record(block, key_bytes(as_declared<K>(index), key),
                   value_bytes(as_declared<V>(element), value));
    }
  };
  return {static_cast<std::size_t>(std::size(*held)), store};
}

}  // namespace millrace::detail
