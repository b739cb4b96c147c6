#pragma once

// Erases a user's class into a stage of the plan. The task loops here are compiled for that class,
// so its hook is inlined into them.

#include <millrace/detail/combine/aggregators.hpp>
#include <millrace/detail/combine/combine_table.hpp>
#include <millrace/detail/plan.hpp>

namespace millrace::detail {

/// Makes instances of `T`, through a `Maker` that holds the arguments, if there are any.
template <class T, bool HasNoData = true, class Maker = void>
struct Factory {
  static constexpr bool kHasNoData = HasNoData;

  static Shared make([[maybe_unused]] const void* maker) {
    if constexpr (std::is_void_v<Maker>) {
      return Shared::make<T>();
    } else {
      return (*static_cast<const Maker*>(maker))();
    }
  }

  Shared arguments;
};

/// All instances see the one stored copy of the arguments, by const reference.
template <class T, class... Arguments>
auto factory(Arguments&&... arguments) {
  static_assert(std::constructible_from<T, const std::decay_t<Arguments>&...>,
                "The class is abstract, or cannot be constructed from these arguments.");
  if constexpr (sizeof...(Arguments) == 0) {
    return Factory<T>();
  } else {
    auto maker = [... kept = std::forward<Arguments>(arguments)] {
      return Shared::make<T>(kept...);
    };
    using Maker = decltype(maker);
    return Factory<T, (std::is_empty_v<std::decay_t<Arguments>> && ...), Maker>{
        Shared::make<Maker>(std::move(maker))};
  }
}

template <class M>
void run_mapper(M& mapper, typename M::MapperBase::Context& context) {
  using Hooks = MapperHooks<M>;
  typename M::MapperBase& base = mapper;
  if constexpr (Hooks::kRun.is_overridden || !Hooks::kMap.is_public) {
    base.run(context);
  } else {
    run_lifecycle(base, context, [&] {
      while (context.next_key_value()) {
        mapper.M::map(context.current_key(), context.current_value(), context);
      }
    });
  }
}

template <class M, class Factory>
MapStage map_stage(const Factory& factory) {
  using Context = typename M::MapperBase::Context;
  const auto run = [](const void* arguments, Task& task, BlockSource& blocks,
                      const Framing& format) {
    Context context(task, blocks, static_cast<const typename Context::Format&>(format));
    run_mapper(Factory::make(arguments).template as<M>(), context);
  };
  return {{run, factory.arguments},
          std::derived_from<TextInputFormat, typename Context::Format>,
          record_type<typename M::OutputKey, typename M::OutputValue>(),
          &kRecordLayout<typename M::OutputKey, typename M::OutputValue>};
}

template <class R>
void run_reducer(R& reducer, typename R::ReducerBase::Context& context) {
  typename R::ReducerBase& base = reducer;
  if constexpr (ReducerHooks<R>::kRun.is_overridden) {
    base.run(context);
  } else {
    run_lifecycle(base, context, [&] {
      while (context.next_key()) {
        call_reduce(reducer, context.current_key(), context.values(), context);
      }
    });
  }
}

template <class K>
[[gnu::cold]] void note_failed_key(Task& task, const K& key) {
  Buffer text;
  print(text, key);
  task.failed_key.emplace(text.view());
}

template <class R, class Factory>
ReduceStage reduce_stage(const Factory& factory) {
  const auto run = [](const void* arguments, Task& task, GroupSource& groups) {
    DrivenContext<R> context(task, &groups);
    try {
      run_reducer(Factory::make(arguments).template as<R>(), context);
    } catch (...) {
      if (context.in_group()) note_failed_key(task, context.current_key());
      throw;
    }
  };
  using Hooks = ReducerHooks<R>;
  return {.run = {run, factory.arguments},
          .stateless = Hooks::is_stateless(),
          .has_setup = Hooks::kSetup.is_overridden || Hooks::kRun.is_overridden,
          .is_self_contained =
              Factory::kHasNoData && !Hooks::kSetup.is_overridden && !Hooks::kSeesWholeRun,
          .output_type = record_type<typename R::OutputKey, typename R::OutputValue>(),
          .output_layout = &kRecordLayout<typename R::OutputKey, typename R::OutputValue>};
}

/// For a job that names no reducer: writes each record as it is.
template <class K, class V>
ReduceStage identity_stage() {
  const auto run = [](const void*, Task& task, GroupSource& groups) {
    Context<K, V> context(task);
    DecodedKey<K> key;
    V value{};
    while (check_stop(task.stop), groups.next_group()) {
      do {
        key.decode(groups.key);
        decode_value(groups.value, value);
        for (std::size_t left = groups.repeats; left > 0; --left) context.write(key.get(), value);
      } while (groups.next());
    }
  };
  return {.run = {run},
          .stateless = true,
          .is_identity = true,
          .is_self_contained = true,
          .output_type = record_type<K, V>(),
          .output_layout = &kRecordLayout<K, V>};
}

template <class C, class Factory>
CombineStage combine_stage(const Factory& factory) {
  using V = typename C::InputValue;
  CombineStage stage{.sorted = reduce_stage<C>(factory),
                     .type = &typeid(C),
                     .writes_late = ReducerHooks<C>::kSeesWholeRun,
                     .make_table = {}};
  if constexpr (Plain<V> && !ReducerHooks<C>::kSeesWholeRun) {
    using Table =
        CombineTable<V,
                     std::conditional_t<ACombiner<C>, CombinerAggregator<C>, ReducerAggregator<C>>>;
    const auto make = [](const void* arguments, Task& task, const TableOptions& options) {
      return std::unique_ptr<AnyTable>(new Table(task, options, Factory::make(arguments)));
    };
    stage.make_table = {make, factory.arguments};
  }
  return stage;
}

}  // namespace millrace::detail
