#pragma once

// Erases a user's class into a stage of the plan. The task loops here are compiled for that class,
// so its hook is inlined into them.

#include <millrace/detail/combine_table.hpp>
#include <millrace/detail/folders.hpp>
#include <millrace/detail/plan.hpp>

namespace millrace::detail {

/// Makes instances of `T`. They all see the one stored copy of the arguments, by const reference.
template <class T, class... Arguments>
auto factory(Arguments&&... arguments) {
  static_assert(std::constructible_from<T, const std::decay_t<Arguments>&...>,
                "The class is abstract, or cannot be constructed from these arguments.");
  auto stored = std::make_shared<const std::tuple<std::decay_t<Arguments>...>>(
      std::forward<Arguments>(arguments)...);
  return [stored] {
    return std::apply([](const auto&... each) { return std::make_unique<T>(each...); }, *stored);
  };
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
MapStage map_stage(Factory make) {
  using Context = typename M::MapperBase::Context;
  const auto run = [make](Task& task, BlockSource& blocks, const Framing& format) {
    Context context(task, blocks, static_cast<const typename Context::Format&>(format));
    run_mapper(*make(), context);
  };
  return {run, std::derived_from<TextInputFormat, typename Context::Format>,
          record_type<typename M::OutputKey, typename M::OutputValue>()};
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

template <class R, class Factory>
ReduceStage reduce_stage(Factory make) {
  const auto run = [make](Task& task, GroupSource& groups) {
    DrivenContext<R> context(task, &groups);
    try {
      run_reducer(*make(), context);
    } catch (...) {
      if (context.in_group()) {
        Buffer key;
        print(key, context.current_key());
        task.failed_key = key.view();
      }
      throw;
    }
  };
  using Hooks = ReducerHooks<R>;
  return {run, Hooks::is_stateless(), Hooks::kSetup.is_overridden || Hooks::kRun.is_overridden,
          record_type<typename R::OutputKey, typename R::OutputValue>()};
}

template <class C, class Factory>
CombineStage combine_stage(Factory make) {
  using V = typename C::InputValue;
  CombineStage stage{reduce_stage<C>(make), &typeid(C), ReducerHooks<C>::kSeesWholeRun, {}};
  if constexpr (Plain<V> && !ReducerHooks<C>::kSeesWholeRun) {
    using Table =
        CombineTable<V, std::conditional_t<ACombiner<C>, CombinerFolder<C>, ReducerFolder<C>>>;
    stage.make_table = [make](Task& task, std::size_t memory) -> std::unique_ptr<AnyTable> {
      return std::make_unique<Table>(task, memory, make());
    };
  }
  return stage;
}

}  // namespace millrace::detail
