#include "engine/output/staged_files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include <millrace/error.hpp>

#include "base/io/directory.hpp"
#include "base/io/system_error.hpp"

namespace millrace::detail {
namespace {

/// A file goes to disk in steps of this size while the job runs, leaving little for the last sync.
constexpr std::uint64_t kWritebackStep = std::uint64_t{1} << 20;
/// How much of a file's end stays cached. Reusing the older pages is cheaper than touching new
/// ones.
constexpr std::uint64_t kCachedTail = std::uint64_t{32} << 20;

/// The disk has a cache of its own, which a sync empties while the job is still busy: each time a
/// file has grown by a quarter to a half, within these bounds.
std::uint64_t early_sync_step(std::uint64_t size) {
  return std::clamp(std::bit_floor(size / 2), std::uint64_t{2} << 20, std::uint64_t{32} << 20);
}

}  // namespace

std::uint64_t StagedFiles::reserve(const std::string& name, std::size_t size) {
  const std::lock_guard lock(mutex_);
  std::uint64_t& reserved = entries_[name].reserved;
  return std::exchange(reserved, reserved + size);
}

void StagedFiles::write_at(const std::string& name, std::string_view bytes, std::uint64_t offset) {
  const auto [entry, written] = start_writing(name);
  File& file = open(name, entry);
  // Writing on would hide the loss: the file would end at its right size, with a hole.
  if (!file.still_has_its_name(written)) throw_changed(name);
  if (!bytes.empty()) {
    file.write_at(bytes, offset);
    const auto [start, end] = note_written(entry, offset, offset + bytes.size());
    send_to_disk(name, file, start, end);
  }
  stop_writing(entry);
}

std::pair<StagedFiles::Entry&, std::uint64_t> StagedFiles::start_writing(const std::string& name) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_.at(name);
  if (entry.writers++ == 0) idle_.remove(&entry);
  make_folders(name);
  return {entry, entry.ahead.empty() ? entry.complete : entry.ahead.rbegin()->second};
}

void StagedFiles::make_folders(const std::string& name) {
  for (auto end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
    const std::string folder = name.substr(0, end);
    if (folders_.contains(folder)) continue;
    const std::filesystem::path path = directory_ / folder;
    if (::mkdir(path.c_str(), 0777) != 0) throw_system_error(errno, "create the folder", path);
    folders_.insert(folder);
  }
}

File& StagedFiles::open(const std::string& name, Entry& entry) {
  const std::lock_guard lock(entry.opening);
  if (entry.file) return *entry.file;
  const std::filesystem::path path = directory_ / name;
  if (entry.exists && !link_status(path)) throw_changed(name);
  entry.file = entry.exists ? File::open_to_write(path) : File::create(path);
  entry.exists = true;
  return *entry.file;
}

std::pair<std::uint64_t, std::uint64_t> StagedFiles::note_written(Entry& entry, std::uint64_t start,
                                                                  std::uint64_t end) {
  const std::lock_guard lock(mutex_);
  assert(entry.complete <= start && end <= entry.reserved);
  const std::uint64_t before = entry.complete;
  entry.ahead.emplace(start, end);
  while (const auto next = entry.ahead.extract(entry.complete)) entry.complete = next.mapped();
  return {before, entry.complete};
}

void StagedFiles::send_to_disk(const std::string& name, File& file, std::uint64_t start,
                               std::uint64_t end) {
  start -= start % kWritebackStep;
  end -= end % kWritebackStep;
  if (start == end) return;
  file.start_writeback(start, end - start);
  if (end > kCachedTail) file.evict(end - kCachedTail);
  const std::uint64_t step = early_sync_step(end);
  if (end / step > start / step) sync_early(name);
}

void StagedFiles::sync_early(const std::string& name) {
  const std::lock_guard lock(early_sync_mutex_);
  if (early_sync_.valid()) {
    if (early_sync_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    early_sync_.get();
  }
  early_sync_ =
      std::async(std::launch::async | std::launch::deferred,
                 [file = File::open_to_read(directory_ / name)]() mutable { file.sync(); });
}

void StagedFiles::stop_writing(Entry& entry) {
  std::unique_lock lock(mutex_);
  if (--entry.writers == 0) idle_.push_back(&entry);
  if (idle_.size() <= kMaxIdleOpenFiles) return;
  std::optional<File> oldest = std::exchange(idle_.front()->file, std::nullopt);
  idle_.pop_front();
  lock.unlock();
  oldest->close();
}

void StagedFiles::finish_writing() {
  if (early_sync_.valid()) early_sync_.get();
  for (auto& [name, entry] : entries_) {
    assert(entry.writers == 0 && entry.complete == entry.reserved);
    if (!entry.file) continue;
    if (!entry.file->still_has_its_name()) throw_changed(name);
    entry.file->close();
  }
}

std::vector<std::pair<std::string, std::uint64_t>> StagedFiles::sizes() const {
  std::vector<std::pair<std::string, std::uint64_t>> sizes;
  sizes.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) sizes.emplace_back(name, entry.reserved);
  return sizes;
}

File StagedFiles::open_finished(const std::string& name) const {
  const std::filesystem::path path = directory_ / name;
  const auto status = link_status(path);
  if (!status || std::cmp_not_equal(status->st_size, entries_.at(name).reserved)) {
    throw_changed(name);
  }
  return File::open_to_read(path);
}

void StagedFiles::throw_changed(const std::string& name) const {
  throw JobError("the unfinished file was removed or changed while the job was writing it",
                 JobError::Kind::failed, {{}, shown_as_ / name, {}});
}

}  // namespace millrace::detail
