#pragma once

// A job with its types erased: all that the compiled engine needs to run it.

#include <functional>
#include <memory>
#include <span>
#include <typeinfo>

#include <millrace/detail/codec/record_layout.hpp>
#include <millrace/detail/shared.hpp>
#include <millrace/detail/stage/block_source.hpp>
#include <millrace/detail/stage/group_source.hpp>
#include <millrace/detail/task.hpp>
#include <millrace/settings.hpp>

namespace millrace::detail {

/// Identifies an encoding of keys and values, for the checks that must wait until run time.
template <class K, class V>
const std::type_info* record_type() {
  return &typeid(void (*)(Owned<K>, Owned<V>));
}

/// A function with what all its calls share, such as a constructor's arguments. It compiles far
/// faster than a `std::function` would.
template <class Result, class... Parameters>
struct StageFunction {
  Result operator()(Parameters... parameters) const { return call(arguments.get(), parameters...); }
  explicit operator bool() const { return call != nullptr; }

  Result (*call)(const void* arguments, Parameters...) = nullptr;
  Shared arguments{};
};

struct MapStage {
  /// Runs a new instance over a split, whose format is an `InputFormat` of its input types.
  StageFunction<void, Task&, BlockSource&, const Framing&> run;
  bool reads_text = false;
  const std::type_info* output_type = nullptr;
  const RecordLayout* output_layout = nullptr;
};

struct ReduceStage {
  /// Runs a new instance over sorted groups.
  StageFunction<void, Task&, GroupSource&> run;
  bool stateless = false;
  bool is_identity = false;
  bool has_setup = false;  ///< So each instance may be slow to start.
  /// It has no arguments and no hook but `reduce`, so a trial on a sample should leave no trace.
  bool is_self_contained = false;
  bool ignores_grouping = false;  ///< Only equal keys go to one call, as a combiner's do.
  const std::type_info* output_type = nullptr;
  const RecordLayout* output_layout = nullptr;
};

struct TableOptions;

struct CombineStage {
  ReduceStage sorted;
  const std::type_info* type = nullptr;
  std::string name{};  ///< For messages, where the type's would say nothing.
  /// It overrides `run` or `cleanup`, so it may write its keys in any order.
  bool writes_late = false;
  /// With `writes_late`: any key it writes is sorted into the partition that it was given.
  bool may_change_keys = false;
  /// Makes a table that empties into `Task::records`. Unset where the
  /// combiner needs sorted runs.
  StageFunction<std::unique_ptr<AnyTable>, Task&, const TableOptions&> make_table;
};

/// Order and grouping of encoded keys. Every thread calls these at once.
struct KeyOrder {
  std::function<bool(Text, Text)> less;  ///< Unset for the order of the bytes.
  /// Sorts records stably by `less`, given how to find their keys; it decodes each only once. Gives
  /// each run of records that tie to `on_tie`, if that is set.
  using Records = std::span<std::uint64_t>;
  std::function<void(Records, const std::function<Text(std::uint64_t)>& key_of,
                     const std::function<void(Records)>& on_tie)>
      sort;
  std::function<bool(Text, Text)> same_group;
  /// How many leading bytes of a key decide its group. Unset for all of them.
  std::function<std::size_t(Text)> group_length;
  /// Keys that `less` cannot tell apart go by their bytes, since a combiner loses input order.
  bool breaks_ties = false;
};

struct Partitioner {
  enum class Kind { hash, hash_of_group, by_key, by_key_and_value, total_order };

  Kind kind = Kind::hash;
  /// Takes a key, a value and the number of partitions.
  StageFunction<std::int64_t, Text, Text, std::size_t> choose;
};

/// Turns encoded records into the bytes of a part file. Each thread has its own.
class RecordEncoder {
 public:
  virtual ~RecordEncoder() = default;
  virtual bool compress_with(Compression /*codec*/) { return false; }
  [[nodiscard]] virtual std::string header() const { return {}; }
  virtual void add(Text key, Text value, Buffer& out) = 0;
  virtual void flush(Buffer& /*out*/) {}
  /// For a format that named outputs follow: adds a record of any type, and gives the header of a
  /// file of them, which lasts as long as the encoder.
  virtual const std::string* add_named(AnyValue /*key*/, AnyValue /*value*/, Buffer& /*out*/) {
    return nullptr;
  }
};

struct OutputSpec {
  std::function<std::unique_ptr<RecordEncoder>()> make_encoder;  ///< Unset for lines of text.
  const std::type_info* type = nullptr;
  /// Set only for a table, which named outputs follow. It ends the names of their files.
  Text table_suffix{};
  bool is_read_back = true;  ///< As in `LineSink`.
};

class StoredRecords;

/// The elements of a range in the caller's memory.
struct MemoryInput {
  std::size_t count = 0;
  /// Appends an element to a block of stored records.
  std::function<void(std::size_t index, Buffer& block, Buffer& key, Buffer& value)> store;
};

/// One source of records with its mapper: `paths`, `stored` or `memory`.
struct InputSpec {
  std::vector<std::filesystem::path> paths;
  std::shared_ptr<const StoredRecords> stored;
  MemoryInput memory;
  std::shared_ptr<const Framing> format;  ///< Null for lines of text.
  MapStage mapper;
  // Filled in from the settings when the job runs.
  std::string encoding{};
  const Configuration* configuration = nullptr;
};

struct Plan {
  // Out of line: inlined into each setter, these would take a third of a job's compile time.
  Plan();
  Plan(const Plan& other);
  Plan(Plan&& other) noexcept;
  Plan& operator=(const Plan& other);
  Plan& operator=(Plan&& other) noexcept;
  ~Plan();

  InputSpec& add_input(std::shared_ptr<const Framing> format, const MapStage& its_mapper);
  /// With the partitioner and the reducer of a job that names none.
  void set_mapper(const MapStage& stage, const Partitioner& by_hash,
                  const ReduceStage& identity) noexcept;
  void set_combiner(const CombineStage& stage, bool is_also_the_reducer);
  [[nodiscard]] bool is_stateless() const { return reducer.stateless || claims_stateless; }

  Settings settings;
  /// The mapper and format of `settings.inputs`.
  MapStage mapper;
  std::shared_ptr<const Framing> input_format;
  std::vector<InputSpec> other_inputs;

  CombineStage combiner;
  Partitioner partitioner;
  KeyOrder order;
  ReduceStage reducer;
  bool claims_stateless = false;  ///< For any reducer, set before or after.
  OutputSpec output;
};

}  // namespace millrace::detail
