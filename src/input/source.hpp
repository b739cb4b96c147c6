#pragma once

#include <memory>
#include <vector>

#include <millrace/detail/plan.hpp>

#include "input/remote_files.hpp"
#include "io/byte_source.hpp"
#include "runtime/store.hpp"

namespace millrace::detail {

/// A file, a part of a dataset, or a range in memory.
struct Source {
  const InputSpec* input = nullptr;
  InputFile file;  ///< Where it is no file, only the size is set.
  const StoredRecords::Part* stored = nullptr;
  RemoteFiles* remote = nullptr;  ///< Null for a file on this machine.
  /// If set, gives the bytes of the source's one split, which is of `records`.
  std::function<std::unique_ptr<ByteSource>()> supply{};
};

/// A source's file, open for reading at any offset.
class SourceFile {
 public:
  explicit SourceFile(const Source& source);
  void read_at(char* into, std::size_t size, std::uint64_t offset) const;

 private:
  const Source* source_;
  std::optional<File> local_;
};

/// All of a job's inputs, each with its format.
std::vector<InputSpec> inputs_of(const Plan& plan);

}  // namespace millrace::detail
