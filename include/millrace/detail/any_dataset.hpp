#pragma once

#include <memory>

#include <millrace/result.hpp>

namespace millrace::detail {

class StoredRecords;

/// A `Dataset` without its types. Its members are out of line, so that no job compiles them.
class AnyDataset {
 public:
  AnyDataset(std::shared_ptr<const StoredRecords> records, JobResult result);
  AnyDataset(const AnyDataset& other) noexcept;
  AnyDataset& operator=(const AnyDataset& other) noexcept;
  ~AnyDataset();

  /// The counters and statistics of the job that made it.
  [[nodiscard]] const JobResult& result() const { return *result_; }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] const std::shared_ptr<const StoredRecords>& records() const { return records_; }

 private:
  std::shared_ptr<const StoredRecords> records_;
  std::shared_ptr<const JobResult> result_;
};

}  // namespace millrace::detail
