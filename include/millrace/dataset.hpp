#pragma once

#include <iterator>
#include <memory>

#include <millrace/detail/any_dataset.hpp>
#include <millrace/detail/codec/convert.hpp>
#include <millrace/detail/codec/stored_format.hpp>
#include <millrace/detail/stored_cursor.hpp>

namespace millrace {

/// A job's output kept as typed records, to be the input of other jobs. It stays in memory while
/// the job's budget allows, and in nameless temporary files beyond that. Copies share the records,
/// which never change and go away with the last copy. Any number of threads may read it at once.
///
///     for (const auto& [word, count] : counts) std::println("{} {}", word, count);
template <class K, class V>
class Dataset : public detail::AnyDataset {
 public:
  /// Passes once over the records, in the order of the part files. A record, with any `Text` in
  /// it, lasts until the iterator advances.
  class Iterator {
   public:
    using value_type = std::pair<K, V>;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(const Dataset& dataset)
        : cursor_(std::make_unique<detail::StoredCursor>(dataset.records())) {
      ++*this;
    }

    const value_type& operator*() const { return record_; }
    const value_type* operator->() const { return &record_; }
    bool operator==(std::default_sentinel_t /*end*/) const { return cursor_ == nullptr; }

    Iterator& operator++() {
      if (cursor_->next()) {
        scratch_.clear();
        detail::take_key(cursor_->key, record_.first, scratch_);
        detail::decode_value(cursor_->value, record_.second);
      } else {
        cursor_.reset();
      }
      return *this;
    }
    void operator++(int) { ++*this; }

   private:
    std::unique_ptr<detail::StoredCursor> cursor_;
    detail::Scratch scratch_;
    value_type record_{};
  };

  /// A job's dataset has `std::string` for each `Text`, but either may stand for the other.
  template <detail::Interchangeable<K> Key, detail::Interchangeable<V> Value>
  Dataset(const Dataset<Key, Value>& other)  // NOLINT(*-explicit-*): the same records
      : AnyDataset(other) {}

  [[nodiscard]] Iterator begin() const { return Iterator(*this); }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

  /// Copies the records out, in the order of the part files.
  template <class Key = detail::Owned<K>, class Value = detail::Owned<V>>
  [[nodiscard]] std::vector<std::pair<Key, Value>> collect() const {
    static_assert(!detail::HoldsView<Key> && !detail::HoldsView<Value>,
                  "A collected result outlives the job's text: use std::string, not Text.");
    static_assert(detail::Interchangeable<Key, K> && detail::Interchangeable<Value, V>,
                  "The collected types must be the job's output types.");
    std::vector<std::pair<Key, Value>> pairs;
    pairs.reserve(size());
    for (const auto& record : Dataset<Key, Value>(*this)) pairs.push_back(record);
    return pairs;
  }

 private:
  template <class, class>
  friend class Job;

  explicit Dataset(const AnyDataset& untyped) : AnyDataset(untyped) {}
};

/// Finds records by key in a dataset of any size, without a shuffle, as Hadoop's `MapFile` does.
/// Give the dataset to a mapper or reducer, which makes one of these as a member.
///
/// The dataset's keys must ascend, as those of a job with one reducer or `total_order` do if it
/// writes the keys that it is given; otherwise a search throws. Ask for keys in ascending order
/// too: going back costs a read of up to a megabyte.
template <class K, class V>
class Lookup {
 public:
  explicit Lookup(const Dataset<detail::Owned<K>, detail::Owned<V>>& dataset)
      : cursor_(dataset.records()) {}

  template <class Key = detail::Braced<K>>
  [[nodiscard]] bool contains(const Key& key) {
    return cursor_.seek(detail::key_bytes(detail::as_declared<K>(key), key_));
  }

  /// The value of the first record with this key, or null. It lasts until the next search.
  template <class Key = detail::Braced<K>>
  [[nodiscard]] const V* find(const Key& key) {
    if (!contains(key)) return nullptr;
    detail::decode_value(cursor_.value, value_);
    return &value_;
  }

 private:
  detail::StoredCursor cursor_;
  detail::Buffer key_;
  V value_{};
};

template <class K, class V>
Lookup(const Dataset<K, V>&) -> Lookup<K, V>;

}  // namespace millrace
