#pragma once

#include <millrace/any_job.hpp>

namespace millrace::detail {

/// The setters of `Settings`, which documents each field. They change the job in place and chain;
/// on a temporary they give a temporary, so stage setters can follow.
template <class Self>
class JobSetters : public AnyJob {
 public:
// NOLINTBEGIN(bugprone-macro-parentheses, performance-unnecessary-value-param)
#define MILLRACE_SETTER(NAME, TYPE, EFFECT) \
  Self& NAME(TYPE value)& {                 \
    plan_.settings.EFFECT;                  \
    return static_cast<Self&>(*this);       \
  }                                         \
  Self NAME(TYPE value)&& { return std::move(NAME(std::move(value))); }

  /// Adds a file, directory or glob.
  MILLRACE_SETTER(input, std::filesystem::path, inputs.push_back(std::move(value)))
  MILLRACE_SETTER(output, std::filesystem::path, output = std::move(value))
  MILLRACE_SETTER(reducers, std::size_t, reducers = value)
  MILLRACE_SETTER(threads, std::size_t, threads = value)
  MILLRACE_SETTER(memory, std::size_t, memory = value)
  MILLRACE_SETTER(split_size, std::uint64_t, split_size = value)
  MILLRACE_SETTER(mapred_maps, std::size_t, mapred_maps = value)
  MILLRACE_SETTER(temp_dir, std::filesystem::path, temp_dir = std::move(value))
  MILLRACE_SETTER(overwrite, bool, overwrite = value)
  MILLRACE_SETTER(compression, Compression, compression = value)
  MILLRACE_SETTER(encoding, std::string, encoding = std::move(value))
  MILLRACE_SETTER(record_delimiter, std::string, record_delimiter = std::move(value))
  MILLRACE_SETTER(output_separator, std::string, output_separator = std::move(value))
  MILLRACE_SETTER(mapred_part_names, bool, mapred_part_names = value)
  MILLRACE_SETTER(lazy_output, bool, lazy_output = value)
  MILLRACE_SETTER(check_combiner, bool, check_combiner = value)
  MILLRACE_SETTER(stop_token, std::stop_token, stop_token = std::move(value))
  MILLRACE_SETTER(on_progress, std::function<void(const Progress&)>, on_progress = std::move(value))
  MILLRACE_SETTER(on_finish, std::function<void(const JobResult&)>, on_finish = std::move(value))
  MILLRACE_SETTER(runtime, std::shared_ptr<Runtime>, runtime = std::move(value))
#undef MILLRACE_SETTER
  // NOLINTEND(bugprone-macro-parentheses, performance-unnecessary-value-param)

  /// Sets a key of the configuration that tasks see.
  Self& set(std::string key, std::string value) & {
    plan_.settings.configuration.set(std::move(key), std::move(value));
    return static_cast<Self&>(*this);
  }
  Self set(std::string key, std::string value) && {
    return std::move(set(std::move(key), std::move(value)));
  }

 protected:
  using AnyJob::AnyJob;
};

}  // namespace millrace::detail
