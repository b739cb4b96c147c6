#pragma once

#include <millrace/reducer.hpp>

namespace millrace {

/// Folds a key's values into one before the shuffle. Subclass it and override `combine`, which
/// must be associative and commutative: it may run any number of times, on values in any order.
/// It is also a reducer that writes each key with its total.
template <class K, class V>
class Combiner : public Reducer<K, V, K, V> {
  static_assert(!detail::HoldsView<V>,
                "A Combiner's total outlives the text it came from: use std::string, not Text.");

 public:
  using CombinerBase = Combiner;
  using typename Reducer<K, V, K, V>::Context;
  using typename Reducer<K, V, K, V>::Values;

  virtual void combine(V& total, const V& next) = 0;

  void reduce(Param<K> key, Values values, Context& context) final {
    auto next = values.begin();
    V total = *next;
    for (++next; next != values.end(); ++next) combine(total, *next);
    context.write(key, total);
  }
};

}  // namespace millrace
