#include "base/memory/stored_records.hpp"

#include <algorithm>
#include <ranges>

#include <millrace/detail/codec/stored_format.hpp>
#include <millrace/detail/stored_cursor.hpp>

#include "base/refuse.hpp"

namespace millrace::detail {

void StoredPart::add(Text records) {
  const bool is_first = sizes.empty();
  sizes.push_back(records.size());
  if (!ascends) return;
  if (Text all = records; is_first) first_key = take_stored(all).first;
  Text previous = last_key;
  while (!records.empty() && ascends) {
    const Text key = take_stored(records).first;
    ascends = std::exchange(previous, key) <= key;
  }
  last_key = previous;
}

StoredRecords::StoredRecords(std::vector<StoredPart> its_parts, std::uint64_t its_count)
    : parts(std::move(its_parts)), count(its_count) {
  std::ranges::sort(parts, {}, [](const StoredPart& part) {
    return std::pair(part.name.size(), Text(part.name));
  });
  for (std::size_t part = 0; part < parts.size(); ++part) {
    ascends = ascends && parts[part].ascends &&
              (part == 0 || parts[part - 1].last_key <= parts[part].first_key);
    std::uint64_t start = 0;
    for (std::size_t index = 0; const std::size_t size : parts[part].sizes) {
      extents.push_back({part, index++, std::exchange(start, start + size), size});
    }
  }
}

Text StoredRecords::view(const Place& extent, Buffer& buffer) const {
  read(extent, buffer.room(extent.size), extent.size, 0);
  return {buffer.data(), extent.size};
}

std::uint64_t StoredRecords::size_of(std::size_t part) const {
  const Place& last = extents[extent_at(part, ~std::uint64_t{0})];
  return last.start + last.size;
}

std::size_t StoredRecords::extent_at(std::size_t part, std::uint64_t offset) const {
  const auto after =
      std::ranges::upper_bound(extents, std::pair(part, offset), {},
                               [](const Place& each) { return std::pair(each.part, each.start); });
  return static_cast<std::size_t>(after - extents.begin()) - 1;
}

std::uint64_t StoredRecords::record_from(std::size_t part, std::uint64_t offset) const {
  constexpr std::size_t kWindow = std::size_t{64} << 10;
  const Place& extent = extents[extent_at(part, offset)];
  const std::size_t target = offset - extent.start;
  if (target >= extent.size) return extent.start + extent.size;
  Buffer window;
  std::size_t at = 0;
  while (at < target) {
    const std::size_t first = at;
    const std::size_t size = std::min(kWindow + 2 * kLongestVarint, extent.size - first);
    read(extent, window.room(size), size, first);
    while (at < std::min(target, first + kWindow)) {
      const char* lengths = window.data() + (at - first);
      const std::size_t key_size = take_varint(lengths);
      const std::size_t value_size = take_varint(lengths);
      at = first + static_cast<std::size_t>(lengths - window.data()) + key_size + value_size;
    }
  }
  return extent.start + at;
}

std::size_t StoredRecords::extent_before(Text key, std::size_t from) const {
  if (from + 1 >= extents.size()) return from;
  Buffer head;
  const auto starts_before = [&](const Place& extent) {
    const std::size_t size = std::min(extent.size, 2 * kLongestVarint + key.size());
    read(extent, head.room(size), size, 0);
    const char* at = head.data();
    const std::size_t key_size = take_varint(at);
    take_varint(at);
    return Text(at, std::min(key_size, key.size())) < key;
  };
  const auto later = std::span(extents).subspan(from + 1);
  return from + static_cast<std::size_t>(std::ranges::partition_point(later, starts_before) -
                                         later.begin());
}

StoredCursor::StoredCursor(std::shared_ptr<const StoredRecords> records)
    : records_(std::move(records)) {}

StoredCursor::~StoredCursor() = default;

void StoredCursor::take_record() { std::tie(key, value) = take_stored(rest_); }

void StoredCursor::load(std::size_t extent) {
  next_extent_ = extent + 1;
  has_record_ = extent < records_->extents.size();
  if (!has_record_) return;
  rest_ = records_->view(records_->extents[extent], buffer_);
  take_record();
}

bool StoredCursor::next() {
  rest_.empty() ? load(next_extent_) : take_record();
  return has_record_;
}

bool StoredCursor::seek(Text wanted) {
  if (next_extent_ == 0 || wanted <= passed_) {
    if (!records_->ascends) {
      refuse(
          "a Lookup needs a dataset whose keys ascend; pass it through a job with one reducer, or "
          "with total_order, that keeps its keys");
    }
    passed_.reset();
    load(records_->extent_before(wanted, 0));
  }
  while (has_record_) {
    const auto order = key <=> wanted;
    if (std::is_gteq(order)) return std::is_eq(order);
    if (rest_.empty()) {
      passed_ = passed_copy_ = key;
      load(records_->extent_before(wanted, next_extent_));
    } else {
      passed_ = key;
      take_record();
    }
  }
  return false;
}

}  // namespace millrace::detail
