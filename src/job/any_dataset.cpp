#include <millrace/detail/any_dataset.hpp>

#include "base/memory/stored_records.hpp"

namespace millrace::detail {

AnyDataset::AnyDataset(std::shared_ptr<const StoredRecords> records, JobResult result)
    : records_(std::move(records)), result_(std::make_shared<const JobResult>(std::move(result))) {}
AnyDataset::AnyDataset(const AnyDataset& other) noexcept = default;
AnyDataset& AnyDataset::operator=(const AnyDataset& other) noexcept = default;
AnyDataset::~AnyDataset() = default;

std::size_t AnyDataset::size() const { return records_->count; }

}  // namespace millrace::detail
