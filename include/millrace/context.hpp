#pragma once

#include <millrace/detail/codec/convert.hpp>
#include <millrace/detail/codec/print.hpp>
#include <millrace/detail/codec/value_codec.hpp>
#include <millrace/detail/codec/writable.hpp>
#include <millrace/detail/combine/key_queue.hpp>
#include <millrace/detail/task.hpp>

namespace millrace {

/// What every task can ask. A context lasts for its task, and only the task's thread may use it.
class TaskContext {
 public:
  explicit TaskContext(detail::Task& task) : task_(task) {}
  TaskContext(const TaskContext&) = delete;
  TaskContext& operator=(const TaskContext&) = delete;

  [[nodiscard]] const Settings& settings() const { return *task_.settings; }
  [[nodiscard]] const Configuration& configuration() const { return *task_.configuration; }
  Counter& counter(Text group, Text name) { return task_.counters->counter(group, name); }

  /// A map task's number or a reduce task's partition: the number in its part file's name.
  [[nodiscard]] std::size_t task_number() const { return task_.number; }
  /// How many splits the input has. Zero in a task on a cluster.
  [[nodiscard]] std::size_t map_tasks() const { return task_.map_tasks; }
  [[nodiscard]] std::size_t reducers() const { return task_.reducers; }
  /// The bytes of the longest record that is sure to fit the job's memory budget.
  [[nodiscard]] std::size_t largest_record() const { return task_.largest_record; }

  /// The file that a map task reads; empty in other tasks and for input from memory.
  [[nodiscard]] const std::filesystem::path& current_file() const { return task_.file; }
  [[nodiscard]] std::uint64_t split_start() const { return task_.split_start; }
  /// Unknown for input that must be read from its start, such as a pipe or a compressed file.
  [[nodiscard]] std::optional<std::uint64_t> split_length() const { return task_.split_length; }

  /// Triggered when the job is stopped or another task fails: for code that waits or runs long.
  [[nodiscard]] const std::stop_token& stop_token() const { return task_.stop; }

  /// Writes a line of text or a row, of any types, to the file `NAME-r-NNNNN` (`-m-` from a mapper)
  /// in the output directory. `name` may have slashes; one that would leave the directory throws.
  template <class K, class V>
  void write_to(Text name, const K& key, const V& value) {
    task_.in_engine([&] {
      detail::LineSink& sink = named_outputs();
      const auto& its_key = printable(key);
      const auto& its_value = printable(value);
      if (sink.add_named_row(name, erased(its_key), erased(its_value))) return;
      detail::print_line(sink.named_lines(name), its_key, sink.separator, its_value,
                         sink.is_read_back);
    });
  }

  /// Copies the file `source` into the output directory as `name`, which no other task may use.
  void add_output_file(const std::string& name, const std::filesystem::path& source) {
    task_.in_engine([&] { named_outputs().add_file(name, source); });
  }

 protected:
  ~TaskContext() = default;

  detail::Task& task_;

 private:
  template <class T>
  static decltype(auto) printable(const T& value) {
    if constexpr (std::convertible_to<const T&, Text>) {
      return Text(value);
    } else {
      static_assert(detail::Storable<T>, "A named output takes only key and value types.");
      return value;
    }
  }

  template <class T>
  static detail::AnyValue erased(const T& value) {
    return {&detail::kLayout<T>, &value};
  }

  [[nodiscard]] detail::LineSink& named_outputs() const;
};

/// The context of a task that writes keys `K` and values `V`.
template <class K, class V>
class Context : public TaskContext {
  static_assert(detail::Storable<K> && detail::Storable<V>,
                "Keys and values are numbers, strings, Null, Sum, dates and times, or pairs, "
                "tuples, vectors, optionals, Tops and MILLRACE_FIELDS structs of these.");

 public:
  using OutputKey = K;
  using OutputValue = V;

  explicit Context(detail::Task& task) : TaskContext(task), queue_(task) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() = default;

  /// Copies a record out. Throws `std::range_error` if a number does not fit its declared type.
  template <class Key = detail::Braced<K>, class Value = detail::Braced<V>>
  [[gnu::always_inline]] void write(const Key& key, const Value& value) {
    emit(detail::as_declared<K>(key), detail::as_declared<V>(value));
  }

 private:
  template <class Key, class Value>
  [[gnu::always_inline]] void emit(const Key& key, const Value& value) {
    if constexpr (detail::Plain<V>) {
      if (queue_.try_push(key, value)) [[likely]] {
        return;
      }
    }
    emit_out_of_line<Key, Value>(key, value);
  }

  template <class Key, class Value>
  [[gnu::noinline]] void emit_out_of_line(Param<Key> key, Param<Value> value) {
    if constexpr (detail::Plain<V>) {
      if (queue_.has_table()) return queue_.push(key, detail::key_bytes(key, key_), value);
    }
    ++task_.records_written;
    task_.in_engine([&] {
      if (task_.records != nullptr) {
        task_.bytes_written += detail::writable_size(key) + detail::writable_size(value);
        task_.records->add(detail::key_bytes(key, key_), detail::value_bytes(value, value_));
        return;
      }
      detail::LineSink& sink = *task_.lines;
      detail::print_line(sink.lines, key, sink.separator, value, sink.is_read_back);
      if (sink.lines.size() >= detail::LineSink::kFlushSize) sink.flush();
    });
  }

  std::conditional_t<detail::Plain<V>, detail::KeyQueue<V>, detail::NoQueue> queue_;
  detail::Buffer key_;
  detail::Buffer value_;
};

}  // namespace millrace
