#pragma once

// How the combining table calls a `Combiner`, and how it calls a `Reducer` used as one.

#include <millrace/detail/stage/hooks.hpp>

namespace millrace::detail {

[[noreturn]] void throw_changed_key();
/// Rethrows the exception being handled, saying that it came from this combiner.
[[noreturn]] void rethrow_from_combiner(const std::type_info& combiner);

/// The context that the engine makes for a reducer, with the parts that users do not see.
template <class R>
class DrivenContext : public R::ReducerBase::Context {
  using Base = typename R::ReducerBase::Context;

 public:
  using Base::Base;
  using Base::enter_group;
  using Base::in_group;
};

/// Calls the hook directly where it is public, so that it can be inlined.
template <class R, class Key, class Values, class Context>
[[gnu::always_inline]] inline void call_reduce(R& reducer, const Key& key, Values values,
                                               Context& context) {
  if constexpr (ReducerHooks<R>::kReduce.is_public) {
    reducer.R::reduce(key, values, context);
  } else {
    static_cast<typename R::ReducerBase&>(reducer).reduce(key, values, context);
  }
}

/// A combiner that lives as long as its table. What it writes comes to `add`.
template <class C>
class Aggregator : RecordSink {
 protected:
  using V = typename C::InputValue;

  Aggregator(Task& task, const Shared& instance)
      : task_(task), own_task_(task), context_(own_task_, nullptr), combiner_(instance) {
    own_task_.records = this;
    guarded([&] { static_cast<typename C::ReducerBase&>(combiner()).setup(context_); });
  }

  template <class Call>
  [[gnu::always_inline]] static void guarded(Call call) {
    try {
      call();
    } catch (...) {
      rethrow_from_combiner(typeid(C));
    }
  }

  void pass_on(Text key, const V& value) { pass_on_bytes(key, value_bytes(value, encoded_)); }

  /// Runs `reduce` and leaves the last value that it wrote in `last`; false if it wrote none.
  bool reduce(Text key, Values<V> values, V& last) {
    key_ = key;
    wrote_ = false;
    context_.enter_group(key);
    guarded([&] {
      call_reduce(combiner(), context_.current_key(), values, context_);
      own_task_.throw_if_failed();
    });
    if (wrote_) last = written_;
    return wrote_;
  }

  C& combiner() { return combiner_.as<C>(); }

 private:
  // Being the only sink that a job's code shows, it would be inlined on a guess into every caller.
  [[gnu::noinline]] void add(Text key, Text value) final {
    if (key_ != key) throw_changed_key();
    if (std::exchange(wrote_, true)) pass_on(key, written_);
    decode_value(value, written_);
  }

  void pass_on_bytes(Text key, Text value) {
    ++task_.records_written;
    task_.records->add(key, value);
  }

  Task& task_;
  Task own_task_;
  DrivenContext<C> context_;
  Shared combiner_;
  Buffer encoded_;
  std::optional<Text> key_;
  bool wrote_ = false;
  V written_{};
};

template <class C>
class CombinerAggregator final : Aggregator<C> {
  using V = typename C::InputValue;

 public:
  using Cell = V;

  CombinerAggregator(Task& task, std::size_t /*memory*/, const Shared& combiner)
      : Aggregator<C>(task, combiner) {}

  static void start(Cell& total, const V& value) { total = value; }

  template <class KeyOf>
  [[gnu::always_inline]] void fold(Cell& total, const V& next, KeyOf /*key_of*/) {
    this->guarded([&] {
      if constexpr (ReducerHooks<C>::kCombine.is_public) {
        this->combiner().C::combine(total, next);
      } else {
        static_cast<typename C::CombinerBase&>(this->combiner()).combine(total, next);
      }
    });
  }

  template <class KeyOf>
  void merge(Cell& total, const Cell& next, KeyOf key_of) {
    fold(total, next, key_of);
  }

  void finish(const Cell& total, Text key) { this->pass_on(key, total); }
};

/// A slot holds one value with a repeat count, and a short list of others, so that `reduce` is
/// called for many values at a time.
template <class R>
class ReducerAggregator final : Aggregator<R> {
  using V = typename R::InputValue;

 public:
  struct Cell {
    V value;
    std::uint32_t repeats;  ///< Zero after a `reduce` that wrote nothing.
    std::uint32_t list;     ///< The index in `lists_` plus one, or zero.
  };

  ReducerAggregator(Task& task, std::size_t memory, const Shared& reducer)
      : Aggregator<R>(task, reducer), max_lists_(std::min(memory, kMaxListBytes) / sizeof(List)) {}

  static void start(Cell& cell, const V& value) { cell = {value, 1, 0}; }

  template <class KeyOf>
  [[gnu::always_inline]] void fold(Cell& cell, const V& next, KeyOf key_of) {
    if (same(cell.value, next)) [[likely]] {
      if (++cell.repeats == kMaxRepeats) [[unlikely]] {
        reduce_cell(cell, key_of());
      }
    } else if (cell.list != 0 && cell.repeats != 0) {
      List& list = lists_[cell.list - 1];
      list.values[list.size++] = next;
      if (list.size == list.values.size()) reduce_cell(cell, key_of());
    } else {
      fold_without_list(cell, next, key_of());
    }
  }

  [[nodiscard]] bool is_settled() const { return lists_in_use_ == 0; }
  /// Takes away the cell's list. All cells are settled together.
  void settle(Cell& cell, Text key) {
    if (cell.list != 0 && cell.repeats != 0) reduce_cell(cell, key);
    cell.list = 0;
    lists_in_use_ = 0;
  }

  /// Both are settled.
  template <class KeyOf>
  void merge(Cell& total, Cell& next, KeyOf key_of) {
    if (same(total.value, next.value) && total.repeats + next.repeats < kMaxRepeats) [[likely]] {
      total.repeats += next.repeats;
      return;
    }
    if (next.repeats > 1) reduce_with(next, key_of(), {});
    if (total.repeats == 0) {
      total = next;
    } else if (next.repeats > 0) {
      reduce_with(total, key_of(), {&next.value, 1});
    }
  }

  void finish(Cell& cell, Text key) {
    if (cell.repeats > 1 || (cell.repeats == 1 && (cell.list != 0 || !has_run_))) {
      reduce_cell(cell, key);
    }
    if (cell.repeats > 0) this->pass_on(key, cell.value);
    // All cells finish together, so no index in use is handed out again.
    lists_in_use_ = 0;
  }

 private:
  struct List {
    std::size_t size = 0;
    std::array<V, 15> values{};
  };
  static constexpr std::uint32_t kMaxRepeats = std::uint32_t{1} << 24;
  /// More lists than fit the cache would cost a miss for each value.
  static constexpr std::size_t kMaxListBytes = std::size_t{4} << 20;

  /// Comparing bytes keeps 0.0 apart from -0.0; unequal padding only costs a list entry.
  static bool same(const V& a, const V& b) {
    return std::memcmp(&a, &b, sizeof(V)) == 0;  // NOLINT(bugprone-*)
  }

  [[gnu::noinline]] void fold_without_list(Cell& cell, const V& next, Text key) {
    if (cell.repeats == 0) {
      cell = {next, 1, cell.list};
    } else if (lists_in_use_ < max_lists_) {
      if (lists_in_use_ == lists_.size()) lists_.emplace_back();
      List& list = lists_[lists_in_use_++];
      list.values[list.size++] = next;
      cell.list = static_cast<std::uint32_t>(lists_in_use_);
    } else {
      reduce_with(cell, key, {&next, 1});
    }
  }

  void reduce_cell(Cell& cell, Text key) {
    if (cell.list == 0) return reduce_with(cell, key, {});
    List& list = lists_[cell.list - 1];
    reduce_with(cell, key, {list.values.data(), std::exchange(list.size, 0)});
  }

  [[gnu::noinline]] void reduce_with(Cell& cell, Text key, std::span<const V> rest) {
    has_run_ = true;
    const HeldValues<V> values{&cell.value, cell.repeats, rest.data(), rest.size()};
    cell.repeats = this->reduce(key, Values<V>(values), cell.value) ? 1 : 0;
  }

  std::size_t max_lists_;
  std::vector<List> lists_;
  std::size_t lists_in_use_ = 0;
  // A lone value needs no combining; but the first gets it, so that a faulty combiner fails on
  // small input too.
  bool has_run_ = false;
};

}  // namespace millrace::detail
