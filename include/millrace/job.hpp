#pragma once

#include <millrace/dataset.hpp>
#include <millrace/detail/format_encoder.hpp>
#include <millrace/detail/job_setters.hpp>
#include <millrace/detail/lambdas.hpp>
#include <millrace/detail/memory_input.hpp>
#include <millrace/detail/ordering.hpp>
#include <millrace/detail/stages.hpp>

namespace millrace {

namespace detail {

/// The stage types of a job that has no mapper yet.
using NoMapper = Mapper<Null, Null, Null, Null>;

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
class Job : public detail::JobSetters<Job<M, R>> {
  using Setters = detail::JobSetters<Job>;
  using Setters::plan_;
  using InKey = typename M::InputKey;
  using InValue = typename M::InputValue;
  using Key = typename M::OutputKey;
  using Value = typename M::OutputValue;
  using LastStage = std::conditional_t<std::is_void_v<R>, M, R>;
  static constexpr bool kHasMapper = !std::same_as<M, detail::NoMapper>;

 public:
  using OutputKey = typename LastStage::OutputKey;
  using OutputValue = typename LastStage::OutputValue;

  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved
  explicit Job(std::string name) : Setters(detail::Plan()) {
    plan_.settings.name = std::move(name);
  }

  // Stages.

  template <class Class, class... Arguments>
  [[nodiscard]] auto mapper(Arguments&&... arguments) && {
    static_assert(detail::AMapper<Class>, "A mapper must derive from millrace::Mapper.");
    static_assert(!kHasMapper, "A job has one mapper; add others with input_with.");
    using Identity = Reducer<
        detail::Viewed<typename Class::OutputKey>, detail::Viewed<typename Class::OutputValue>,
        detail::Viewed<typename Class::OutputKey>, detail::Viewed<typename Class::OutputValue>>;
    plan_.mapper = map_stage<Class>(std::forward<Arguments>(arguments)...);
    plan_.partitioner = detail::hash_partitioner<typename Class::OutputKey>();
    plan_.reducer = detail::reduce_stage<Identity>(detail::factory<Identity>());
    return Job<typename Class::MapperBase>(std::move(plan_));
  }

  template <class Class, class... Arguments>
  [[nodiscard]] Job combiner(Arguments&&... arguments) && {
    check_follows_mapper<Class>();
    static_assert(detail::ReducerHooks<Class>::kKeepsTypes,
                  "A combiner must write the same key and value types as it reads.");
    plan_.combiner =
        detail::combine_stage<Class>(detail::factory<Class>(std::forward<Arguments>(arguments)...));
    return std::move(*this);
  }

  /// Without one, the job writes the mapper's records in the order of their keys.
  template <class Class, class... Arguments>
  [[nodiscard]] auto reducer(Arguments&&... arguments) && {
    check_follows_mapper<Class>();
    plan_.reducer =
        detail::reduce_stage<Class>(detail::factory<Class>(std::forward<Arguments>(arguments)...));
    return Job<M, typename Class::ReducerBase>(std::move(plan_));
  }

  /// `[](Offset key, Text line, Context<K, V>& context) { ... }`
  template <detail::LambdaOf<3> Lambda>
  [[nodiscard]] auto mapper(Lambda lambda) && {
    return std::move(*this).template mapper<detail::LambdaMapper<Lambda>>(std::move(lambda));
  }
  /// `[](V& total, const V& next) { ... }`
  template <detail::LambdaOf<2> Lambda>
  [[nodiscard]] Job combiner(Lambda lambda) && {
    return std::move(*this).template combiner<detail::LambdaCombiner<Key, Lambda>>(
        std::move(lambda));
  }
  /// `[](K key, Values<V> values, Context<KOut, VOut>& context) { ... }`
  template <detail::LambdaOf<3> Lambda>
  [[nodiscard]] auto reducer(Lambda lambda) && {
    return std::move(*this).template reducer<detail::LambdaReducer<Lambda>>(std::move(lambda));
  }

  template <class... Class>
  Job mapper(auto&&... /*arguments*/) const& {
    return refuse_named_job<Class...>();
  }
  template <class... Class>
  Job combiner(auto&&... /*arguments*/) const& {
    return refuse_named_job<Class...>();
  }
  template <class... Class>
  Job reducer(auto&&... /*arguments*/) const& {
    return refuse_named_job<Class...>();
  }

  // Input and output.

  using Setters::input;

  /// Adds the records of an earlier job.
  template <class K, class V>
  Job& input(const Dataset<K, V>& dataset) & {
    static_assert(detail::Feeds<K, V, M>, "The dataset's types must be the mapper's input types.");
    add_stored_input().stored = dataset.records();
    return *this;
  }

  /// Adds the elements of a range: pairs of key and value, or values, keyed by their index. A
  /// temporary is kept; any other range must last, unchanged, until the job has run.
  template <detail::InputRange Range>
  Job& input_records(Range&& range) & {
    add_stored_input().memory = detail::memory_input<InKey, InValue>(std::forward<Range>(range));
    return *this;
  }

  /// Adds an input that has its own mapper and format. `arguments` are the mapper's.
  template <class Class, class Format = TextInputFormat, class... Arguments>
  Job& input_with(std::filesystem::path path, Format format = Format(),
                  Arguments&&... arguments) & {
    static_assert(detail::FormatFor<Format, Class>,
                  "The input format's types must be the mapper's input types.");
    static_assert(detail::Interchangeable<Key, typename Class::OutputKey> &&
                      detail::Interchangeable<Value, typename Class::OutputValue>,
                  "All of a job's mappers must write the same key and value types.");
    detail::InputSpec& input = plan_.other_inputs.emplace_back();
    input.paths = {std::move(path)};
    input.format = std::make_shared<const Format>(std::move(format));
    input.mapper = map_stage<Class>(std::forward<Arguments>(arguments)...);
    return *this;
  }

  /// How to read the paths given to `input`; lines of text by default.
  template <class Format>
  Job& input_format(Format format) & {
    static_assert(detail::FormatFor<Format, M>,
                  "The input format's types must be the mapper's input types.");
    plan_.input_format = std::make_shared<const Format>(std::move(format));
    return *this;
  }

  /// How to write part files; lines of text by default.
  template <class Format>
  Job& output_format(Format format) & {
    static_assert(detail::Interchangeable<OutputKey, typename Format::Key> &&
                      detail::Interchangeable<OutputValue, typename Format::Value>,
                  "The output format's types must be the output types of the job's last stage.");
    plan_.output = {[format = std::move(format)] {
                      return std::make_unique<detail::FormatEncoder<Format>>(format);
                    },
                    detail::record_type<OutputKey, OutputValue>()};
    return *this;
  }

  // The shuffle.

  /// Secondary sort: groups and partitions on the first `N` fields of the key, and sorts on all.
  template <std::size_t N>
  Job& group_by() & {
    static_assert(detail::Composite<Key>, "group_by<N> needs a pair, tuple or struct as key.");
    static_assert(N >= 1 && N < detail::kFieldCount<Key>,
                  "group_by<N> needs N to be at least 1 and less than the key's fields.");
    plan_.order.group_length = detail::length_of_fields<Key, N>;
    plan_.order.same_group = nullptr;
    if (plan_.partitioner.kind <= detail::Partitioner::Kind::hash_of_group) {
      plan_.partitioner = detail::group_partitioner<Key, N>();
    }
    return *this;
  }

  /// Neighbouring keys for which `same_group(a, b)` holds go to one call of `reduce`.
  template <class SameGroup>
  Job& grouping_comparator(SameGroup same_group) & {
    plan_.order.same_group = detail::key_relation<Key>(std::move(same_group));
    return *this;
  }

  /// Sorts keys by `less(a, b)`, a strict weak order. `Descending` fields are much faster.
  template <class Less>
  Job& sort_comparator(Less less) & {
    plan_.order.less = detail::key_relation<Key>(less);
    plan_.order.sort = detail::key_sorter<Key>(std::move(less));
    return *this;
  }

  /// `choose(key, partitions)` or `choose(key, value, partitions)` gives a record's partition.
  template <class Choose>
  Job& partitioner(Choose choose) & {
    plan_.partitioner = detail::user_partitioner<Key, Value>(std::move(choose));
    return *this;
  }

  /// Partitions by ranges of sampled keys, so that the part files in turn are one sorted whole.
  Job& total_order() & {
    plan_.partitioner = {detail::Partitioner::Kind::total_order, {}};
    return *this;
  }

  // Running; see also `AnyJob::run`.

  /// Runs the job and keeps its output as typed records, ignoring `output`.
  [[nodiscard]] auto run_to_dataset() const {
    JobResult result;
    auto records = this->run_and_store(*detail::record_type<OutputKey, OutputValue>(), result);
    return Dataset<detail::Owned<OutputKey>, detail::Owned<OutputValue>>(std::move(records),
                                                                         std::move(result));
  }

  /// Runs the job and returns its output as pairs, with `std::string` in place of `Text`.
  template <class K = detail::Owned<OutputKey>, class V = detail::Owned<OutputValue>>
  [[nodiscard]] std::vector<std::pair<K, V>> collect() const {
    return run_to_dataset().template collect<K, V>();
  }

  // The setters above, for a temporary job.

  template <class K, class V>
  Job input(const Dataset<K, V>& dataset) && {
    return std::move(input(dataset));
  }
  template <detail::InputRange Range>
  Job input_records(Range&& range) && {
    return std::move(input_records(std::forward<Range>(range)));
  }
  template <class Class, class... Arguments>
  Job input_with(std::filesystem::path path, Arguments&&... arguments) && {
    return std::move(input_with<Class>(std::move(path), std::forward<Arguments>(arguments)...));
  }
  Job input_format(auto format) && { return std::move(input_format(std::move(format))); }
  Job output_format(auto format) && { return std::move(output_format(std::move(format))); }
  template <std::size_t N>
  Job group_by() && {
    return std::move(group_by<N>());
  }
  Job grouping_comparator(auto same) && { return std::move(grouping_comparator(std::move(same))); }
  Job sort_comparator(auto less) && { return std::move(sort_comparator(std::move(less))); }
  Job partitioner(auto choose) && { return std::move(partitioner(std::move(choose))); }
  Job total_order() && { return std::move(total_order()); }

 private:
  template <class, class>
  friend class Job;

  explicit Job(detail::Plan&& plan) : Setters(std::move(plan)) {}

  template <class Class, class... Arguments>
  static detail::MapStage map_stage(Arguments&&... arguments) {
    return detail::map_stage<Class>(detail::factory<Class>(std::forward<Arguments>(arguments)...));
  }

  template <class Class>
  static constexpr void check_follows_mapper() {
    static_assert(detail::AReducer<Class>,
                  "A reducer or combiner must derive from millrace::Reducer or Combiner.");
    static_assert(kHasMapper, "Set the mapper before the other stages.");
    static_assert(!kHasMapper || detail::Feeds<Key, Value, Class>,
                  "The input types of a reducer or combiner must be the mapper's output types.");
  }

  template <class... Class>
  [[nodiscard]] Job refuse_named_job() const {
    static_assert(detail::kNever<Class...>,
                  "A stage setter returns a new job and its result must be kept: chain it onto "
                  "Job(\"name\"), or onto a copy, Job(job).");
    return *this;
  }

  detail::InputSpec& add_stored_input() {
    using Format = detail::StoredFormat<detail::Viewed<InKey>, detail::Viewed<InValue>>;
    detail::InputSpec& input = plan_.other_inputs.emplace_back();
    input.format = std::make_shared<const Format>();
    input.mapper = plan_.mapper;
    return input;
  }
};

}  // namespace millrace
