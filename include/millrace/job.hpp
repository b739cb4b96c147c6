#pragma once

#include <millrace/dataset.hpp>
#include <millrace/detail/stage/format_encoder.hpp>
#include <millrace/detail/stage/job_setters.hpp>
#include <millrace/detail/stage/lambdas.hpp>
#include <millrace/detail/stage/memory_input.hpp>
#include <millrace/detail/stage/ordering.hpp>
#include <millrace/detail/stage/stages.hpp>

namespace millrace {

namespace detail {

/// The stage types of a job that has no mapper yet.
struct NoMapper : Mapper<Null, Null, Null, Null> {};

template <class K, class V, class Stage>
concept Feeds =
    Interchangeable<K, typename Stage::InputKey> && Interchangeable<V, typename Stage::InputValue>;

template <class Format, class M>
concept FormatFor = std::derived_from<Format, typename M::MapperBase::Context::Format>;

}  // namespace detail

/// A MapReduce job. Name its stages in one expression, mapper first; then set it up and run it:
///
///     auto job = Job("word count").mapper<Tokenizer>().combiner<Sum>().reducer<Sum>();
///     JobResult result = job.input("books").output("counts").reducers(4).run();
///
/// The stage setters `mapper`, `combiner` and `reducer` return a new job. All other setters change
/// this one. A stage's constructor arguments are stored once, and each instance gets them by const
/// reference: that is how tasks share read-only side data. Comparators and partitioners are called
/// from all threads at once.
///
/// `M` and `R` are the `Mapper` and `Reducer` that the stages derive from.
template <class M = detail::NoMapper, class R = void>
class Job : public detail::JobSetters {
  using Key = typename M::OutputKey;
  using Value = typename M::OutputValue;
  using LastStage = std::conditional_t<std::is_void_v<R>, M, R>;
  static constexpr bool kHasMapper = !std::same_as<M, detail::NoMapper>;

 public:
  using OutputKey = typename LastStage::OutputKey;
  using OutputValue = typename LastStage::OutputValue;

  explicit Job(std::string name) : JobSetters(std::move(name)) {}

  // Stages.

  template <class Class, class... Arguments, class Self>
  [[nodiscard]] auto mapper(this Self&& self, Arguments&&... arguments) {
    static_assert(detail::AMapper<Class>, "A mapper must derive from millrace::Mapper.");
    static_assert(!kHasMapper, "A job has one mapper; add others with input_with.");
    using KeyView = detail::Viewed<typename Class::OutputKey>;
    using ValueView = detail::Viewed<typename Class::OutputValue>;
    Job<typename Class::MapperBase> job(take_plan(std::forward<Self>(self)));
    job.plan_.set_mapper(map_stage<Class>(std::forward<Arguments>(arguments)...),
                         detail::hash_partitioner<typename Class::OutputKey>(),
                         detail::identity_stage<KeyView, ValueView>());
    return job;
  }

  template <class Class, class... Arguments, class Self>
  [[nodiscard]] Job combiner(this Self&& self, Arguments&&... arguments) {
    check_follows_mapper<Class>();
    static_assert(detail::ReducerHooks<Class>::kKeepsTypes,
                  "A combiner must write the same key and value types as it reads.");
    Job job(take_plan(std::forward<Self>(self)));
    job.plan_.set_combiner(
        detail::combine_stage<Class>(detail::factory<Class>(std::forward<Arguments>(arguments)...)),
        std::is_void_v<R>);
    return job;
  }

  /// Without one, the job writes the mapper's records in the order of their keys, or, if it has a
  /// combiner, what that makes of all of each key's values.
  template <class Class, class... Arguments, class Self>
  [[nodiscard]] auto reducer(this Self&& self, Arguments&&... arguments) {
    check_follows_mapper<Class>();
    Job<M, typename Class::ReducerBase> job(take_plan(std::forward<Self>(self)));
    job.plan_.reducer =
        detail::reduce_stage<Class>(detail::factory<Class>(std::forward<Arguments>(arguments)...));
    return job;
  }

  /// `[](Offset key, Text line, Context<K, V>& context) { ... }`
  template <detail::LambdaOf<3> Lambda, class Self>
  [[nodiscard]] auto mapper(this Self&& self, Lambda lambda) {
    return std::forward<Self>(self).template mapper<detail::LambdaMapper<Lambda>>(
        std::move(lambda));
  }
  /// `[](V& total, const V& next) { ... }`
  template <detail::LambdaOf<2> Lambda, class Self>
  [[nodiscard]] Job combiner(this Self&& self, Lambda lambda) {
    Job job = std::forward<Self>(self).template combiner<detail::LambdaCombiner<Key, Lambda>>(
        std::move(lambda));
    job.plan_.combiner.name = "lambda";
    return job;
  }
  /// `[](K key, Values<V> values, Context<KOut, VOut>& context) { ... }`
  template <detail::LambdaOf<3> Lambda, class Self>
  [[nodiscard]] auto reducer(this Self&& self, Lambda lambda) {
    return std::forward<Self>(self).template reducer<detail::LambdaReducer<Lambda>>(
        std::move(lambda));
  }

  // These only say what is wrong with any other lambda.
  template <int = 0, detail::NoLambdaOf<3> Lambda>
  [[nodiscard]] Job mapper(Lambda /*lambda*/) const {
    static_assert(false,
                  "A mapping lambda returns nothing, and names the types of its parameters: (K "
                  "key, V value, Context<KOut, VOut>& context).");
  }
  template <int = 0, detail::NoLambdaOf<2> Lambda>
  [[nodiscard]] Job combiner(Lambda /*lambda*/) const {
    static_assert(false,
                  "A combining lambda returns nothing, and names the types of its parameters: (V& "
                  "total, const V& next).");
  }
  template <int = 0, detail::NoLambdaOf<3> Lambda>
  [[nodiscard]] Job reducer(Lambda /*lambda*/) const {
    static_assert(false,
                  "A reducing lambda returns nothing, and names the types of its parameters: (K "
                  "key, Values<V> values, Context<KOut, VOut>& context).");
  }

  // Input and output.

  using JobSetters::input;

  /// Adds the records of an earlier job.
  template <class K, class V, detail::Changeable Self>
  Self input(this Self&& self, const Dataset<K, V>& dataset) {
    check_has_mapper();
    static_assert(detail::Feeds<K, V, M>, "The dataset's types must be the mapper's input types.");
    self.template add_stored_input<M>(self.plan_.mapper).stored = dataset.records();
    return std::forward<Self>(self);
  }

  /// Adds the elements of a range: pairs of key and value, or values, keyed by their index. A named
  /// range with random access is read in place, by all threads, and must last unchanged until the
  /// job has run. Any other, such as a generator, is kept or read out at once.
  template <detail::InputRange Range, detail::Changeable Self>
  Self input_records(this Self&& self, Range&& range) {
    check_has_mapper();
    auto records = detail::memory_input<typename M::InputKey, typename M::InputValue>(
        std::forward<Range>(range));
    self.template add_stored_input<M>(self.plan_.mapper).memory = std::move(records);
    return std::forward<Self>(self);
  }

  /// Adds an input that has its own mapper and format. `arguments` are the mapper's.
  template <class Class, class Format = TextInputFormat, class... Arguments,
            detail::Changeable Self>
  Self input_with(this Self&& self, std::filesystem::path path, Format format = Format(),
                  Arguments&&... arguments) {
    check_has_mapper();
    static_assert(detail::FormatFor<Format, Class>,
                  "The input format's types must be the mapper's input types.");
    self.plan_
        .add_input(std::make_shared<const Format>(std::move(format)),
                   further_mapper<Class>(std::forward<Arguments>(arguments)...))
        .paths.push_back(std::move(path));
    return std::forward<Self>(self);
  }
  /// Adds a dataset that has its own mapper.
  template <class Class, class K, class V, class... Arguments, detail::Changeable Self>
  Self input_with(this Self&& self, const Dataset<K, V>& dataset, Arguments&&... arguments) {
    check_has_mapper();
    static_assert(detail::Feeds<K, V, Class>,
                  "The dataset's types must be the mapper's input types.");
    self.template add_stored_input<Class>(
            further_mapper<Class>(std::forward<Arguments>(arguments)...))
        .stored = dataset.records();
    return std::forward<Self>(self);
  }

  // The same with a lambda as the mapper.
  template <detail::LambdaOf<3> Lambda, class Format, detail::Changeable Self>
  Self input_with(this Self&& self, std::filesystem::path path, Format format, Lambda lambda) {
    return std::forward<Self>(self).template input_with<detail::LambdaMapper<Lambda>>(
        std::move(path), std::move(format), std::move(lambda));
  }
  template <detail::LambdaOf<3> Lambda, detail::Changeable Self>
  Self input_with(this Self&& self, std::filesystem::path path, Lambda lambda) {
    return std::forward<Self>(self).input_with(std::move(path), TextInputFormat(),
                                               std::move(lambda));
  }
  template <detail::LambdaOf<3> Lambda, class K, class V, detail::Changeable Self>
  Self input_with(this Self&& self, const Dataset<K, V>& dataset, Lambda lambda) {
    return std::forward<Self>(self).template input_with<detail::LambdaMapper<Lambda>>(
        dataset, std::move(lambda));
  }

  /// How to read the paths given to `input`; lines of text by default.
  template <class Format, detail::Changeable Self>
  Self input_format(this Self&& self, Format format) {
    check_has_mapper();
    static_assert(detail::FormatFor<Format, M>,
                  "The input format's types must be the mapper's input types.");
    self.plan_.input_format = std::make_shared<const Format>(std::move(format));
    return std::forward<Self>(self);
  }

  /// How to write part files; lines of text by default.
  template <class Format, detail::Changeable Self>
  Self output_format(this Self&& self, Format format) {
    check_has_mapper();
    static_assert(detail::Interchangeable<OutputKey, typename Format::Key> &&
                      detail::Interchangeable<OutputValue, typename Format::Value>,
                  "The output format's types must be the output types of the job's last stage.");
    self.plan_.output = {[format = std::move(format)] {
                           return std::make_unique<detail::FormatEncoder<Format>>(format);
                         },
                         detail::record_type<OutputKey, OutputValue>()};
    self.settings().format.reset();
    return std::forward<Self>(self);
  }
  template <detail::Changeable Self>
  Self output_format(this Self&& self, TableOutputFormat format) {
    self.settings().format = format;
    return std::forward<Self>(self);
  }

  // The shuffle.

  /// Secondary sort: groups and partitions on the first `N` fields of the key, and sorts on all.
  template <std::size_t N, detail::Changeable Self>
  Self group_by(this Self&& self) {
    check_has_mapper();
    static_assert(detail::Composite<Key>, "group_by<N> needs a pair, tuple or struct as key.");
    static_assert(N >= 1 && N < detail::kFieldCount<Key>,
                  "group_by<N> needs N to be at least 1 and less than the key's fields.");
    detail::Plan& plan = self.plan_;
    plan.order.group_length = detail::length_of_fields<Key, N>;
    if (plan.partitioner.kind <= detail::Partitioner::Kind::hash_of_group) {
      plan.partitioner = detail::group_partitioner<Key, N>();
    }
    return std::forward<Self>(self);
  }

  /// Neighbouring keys for which `same_group(a, b)` holds go to one call of `reduce`.
  template <class SameGroup, detail::Changeable Self>
  Self grouping_comparator(this Self&& self, SameGroup same_group) {
    check_has_mapper();
    self.plan_.order.same_group = detail::key_relation<Key>(std::move(same_group));
    return std::forward<Self>(self);
  }

  /// Sorts keys by `less(a, b)`, a strict weak order. `Descending` fields are much faster.
  template <class Less, detail::Changeable Self>
  Self sort_comparator(this Self&& self, Less less) {
    check_has_mapper();
    self.plan_.order.less = detail::key_relation<Key>(less);
    self.plan_.order.sort = detail::key_sorter<Key>(std::move(less));
    return std::forward<Self>(self);
  }

  /// `choose(key, partitions)` or `choose(key, value, partitions)` gives a record's partition.
  template <class Choose, detail::Changeable Self>
  Self partitioner(this Self&& self, Choose choose) {
    check_has_mapper();
    self.plan_.partitioner = detail::user_partitioner<Key, Value>(std::move(choose));
    return std::forward<Self>(self);
  }

  /// Partitions by ranges of sampled keys, so that the part files in turn are one sorted whole.
  template <detail::Changeable Self>
  Self total_order(this Self&& self) {
    self.plan_.partitioner = {detail::Partitioner::Kind::total_order, {}};
    return std::forward<Self>(self);
  }

  // Running; see also `AnyJob::run`.

  /// Runs the job and keeps its output as typed records, ignoring `output`.
  [[nodiscard]] auto run_to_dataset() const {
    return Dataset<detail::Owned<OutputKey>, detail::Owned<OutputValue>>(
        run_and_store(*detail::record_type<OutputKey, OutputValue>()));
  }

  /// Runs the job and returns its output as pairs, with `std::string` in place of `Text`.
  template <class K = detail::Owned<OutputKey>, class V = detail::Owned<OutputValue>>
  [[nodiscard]] std::vector<std::pair<K, V>> collect() const {
    return run_to_dataset().template collect<K, V>();
  }

 private:
  template <class, class>
  friend class Job;

  explicit Job(detail::Plan&& plan) : JobSetters(std::move(plan)) {}
  explicit Job(const detail::Plan& plan) : JobSetters(detail::Plan(plan)) {}

  template <class Class, class... Arguments>
  static detail::MapStage map_stage(Arguments&&... arguments) {
    return detail::map_stage<Class>(detail::factory<Class>(std::forward<Arguments>(arguments)...));
  }

  template <class Class, class... Arguments>
  static detail::MapStage further_mapper(Arguments&&... arguments) {
    static_assert(detail::Interchangeable<Key, typename Class::OutputKey> &&
                      detail::Interchangeable<Value, typename Class::OutputValue>,
                  "All of a job's mappers must write the same key and value types.");
    return map_stage<Class>(std::forward<Arguments>(arguments)...);
  }

  /// Its return type is deduced so that it is instantiated at once, and its message comes first.
  static constexpr auto check_has_mapper() {
    static_assert(kHasMapper,
                  "Set the mapper first: other stages, formats, typed inputs and the order of keys "
                  "all depend on its types.");
  }

  template <class Class>
  static constexpr void check_follows_mapper() {
    static_assert(detail::AReducer<Class>,
                  "A reducer or combiner must derive from millrace::Reducer or Combiner.");
    check_has_mapper();
    static_assert(!kHasMapper || detail::Feeds<Key, Value, Class>,
                  "The input types of a reducer or combiner must be the mapper's output types.");
  }

  template <class Self>
  static auto&& take_plan(Self&& job) {
    static_assert(!std::is_lvalue_reference_v<Self>,
                  "A stage setter returns a new job and its result must be kept: chain it onto "
                  "Job(\"name\"), or onto a copy, Job(job).");
    return std::forward<Self>(job).plan_;
  }

  template <class Class>
  detail::InputSpec& add_stored_input(const detail::MapStage& its_mapper) {
    using Format = detail::StoredFormat<detail::Viewed<typename Class::InputKey>,
                                        detail::Viewed<typename Class::InputValue>>;
    return plan_.add_input(std::make_shared<const Format>(), its_mapper);
  }
};

}  // namespace millrace
