#pragma once

#include <iterator>

#include <millrace/detail/codec/value_codec.hpp>
#include <millrace/detail/stage/further_passes.hpp>
#include <millrace/detail/stage/view_guard.hpp>

namespace millrace {

namespace detail {

[[noreturn]] void throw_stale_iterator();

/// Decodes the values of one pass over a group.
template <class V>
struct ValueCursor : PassCursor {
  void decode() {
    *latest = pass;
    decode_value(HoldsView<V> && pass->values_move ? pass->lasting_value() : pass->value, value);
    guard->add(value);
  }
  /// Returns how often the next value repeats; zero at the end.
  std::size_t next() {
    const bool more = pass->next();
    ++moves;
    if (!more) return 0;
    decode();
    return pass->repeats;
  }

  const RecordPass** latest = nullptr;
  V value{};
  ViewGuard* guard = nullptr;
};

/// Marks a cursor as in use. Unlike a `shared_ptr`, it lets an iterator stay in registers.
template <class V>
class HeldCursor {
 public:
  explicit HeldCursor(ValueCursor<V>* cursor = nullptr) : cursor_(cursor) {
    if (cursor_ != nullptr) ++cursor_->holders;
  }
  HeldCursor(const HeldCursor& other) : HeldCursor(other.cursor_) {}
  HeldCursor& operator=(HeldCursor other) noexcept {
    std::swap(cursor_, other.cursor_);
    return *this;
  }
  [[gnu::always_inline]] ~HeldCursor() {
    if (cursor_ != nullptr) --cursor_->holders;
  }

  explicit operator bool() const { return cursor_ != nullptr; }
  ValueCursor<V>* operator->() const { return cursor_; }

 private:
  ValueCursor<V>* cursor_;
};

/// Values that are at hand: `first`, `repeats` times over, and then `rest`.
template <class V>
struct HeldValues {
  const V* first;
  std::size_t repeats;
  const V* rest;
  std::size_t rest_size;
};

/// Hands out passes over the current group of a `GroupSource`.
template <class V>
class GroupValues {
 public:
  explicit GroupValues(GroupSource* groups) : groups_(groups), latest_(groups) {
    first_.pass = groups;
    first_.latest = &latest_;
    first_.guard = &guard_;
  }
  GroupValues(const GroupValues&) = delete;
  GroupValues& operator=(const GroupValues&) = delete;
  ~GroupValues() = default;

  void start_group() {
    first_taken_ = false;
    latest_ = groups_;
    guard_.clear();
  }

  ValueCursor<V>* start_pass() {
    if (std::exchange(first_taken_, true)) [[unlikely]] {
      return further_pass();
    }
    first_.decode();
    return &first_;
  }

  /// The key of the value that any pass came to last.
  [[nodiscard]] Text latest_key() const { return latest_->key; }

 private:
  [[gnu::noinline]] ValueCursor<V>* further_pass() {
    auto& cursor = further_.start<ValueCursor<V>>(*groups_);
    cursor.latest = &latest_;
    cursor.guard = &guard_;
    cursor.decode();
    return &cursor;
  }

  GroupSource* groups_;
  const RecordPass* latest_;
  bool first_taken_ = false;
  ViewGuard guard_;
  ValueCursor<V> first_;
  FurtherPasses further_;
};

}  // namespace detail

/// The values of one group, never none. They are streamed, so a group may be larger than memory.
/// A copy of a value, with any `Text` in it, lasts until `reduce` returns. Each `begin` starts a
/// new pass from the first value, and passes may be nested. All of them end when `reduce` returns.
/// Using an iterator after a copy of it has advanced, as `std::max_element` does, throws
/// `std::logic_error`.
template <class V>
class Values {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = V;
    using difference_type = std::ptrdiff_t;
    using pointer = const V*;
    using reference = const V&;

    Iterator() = default;
    Iterator(const Iterator&) = default;
    Iterator& operator=(const Iterator&) = default;
    // A call, even on the path of an exception, would keep the iterator out of registers.
    [[gnu::always_inline]] ~Iterator() = default;

    [[gnu::always_inline]] const V& operator*() const {
      check_current();
      return *value_;
    }
    const V* operator->() const { return &**this; }
    bool operator==(const Iterator& other) const {
      return other.repeats_ == 0 ? repeats_ == 0 : repeats_ != 0 && index_ == other.index_;
    }

    [[gnu::always_inline]] Iterator& operator++() {
      ++index_;
      if (--repeats_ != 0) return *this;
      if (cursor_) {
        check_current();
        repeats_ = cursor_->next();
        moves_ = cursor_->moves;
      } else if (rest_ != rest_end_) {
        value_ = rest_++;
        repeats_ = 1;
      }
      return *this;
    }

    auto operator++(int) {
      struct Previous {
        V operator*() && { return std::move(value); }
        V value;
      };
      Previous previous{**this};
      ++*this;
      return previous;
    }

   private:
    friend Values;

    /// Copies share a cursor, so one that is left behind would show a later value as its own.
    [[gnu::always_inline]] void check_current() const {
      if (cursor_ && moves_ != cursor_->moves) [[unlikely]] {
        detail::throw_stale_iterator();
      }
    }

    const V* value_ = nullptr;
    std::size_t repeats_ = 0;  // Of `*value_`; zero at the end.
    std::size_t index_ = 0;
    const V* rest_ = nullptr;
    const V* rest_end_ = nullptr;
    detail::HeldCursor<V> cursor_;
    std::size_t moves_ = 0;
  };

  explicit Values(detail::GroupValues<V>& group) : group_(&group) {}
  explicit Values(const detail::HeldValues<V>& held) : held_(&held) {}

  [[nodiscard, gnu::always_inline]] Iterator begin() const {
    Iterator start;
    if (held_ != nullptr) {
      start.value_ = held_->first;
      start.repeats_ = held_->repeats;
      start.rest_ = held_->rest;
      start.rest_end_ = start.rest_ + held_->rest_size;
      return start;
    }
    start.cursor_ = detail::HeldCursor<V>(group_->start_pass());
    start.value_ = &start.cursor_->value;
    start.moves_ = start.cursor_->moves;
    start.repeats_ = start.cursor_->pass->repeats;
    return start;
  }
  [[nodiscard]] Iterator end() const { return {}; }

 private:
  detail::GroupValues<V>* group_ = nullptr;
  const detail::HeldValues<V>* held_ = nullptr;
};

}  // namespace millrace
