#include "output/destination.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>
#include <stop_token>

#include <millrace/error.hpp>

#include "io/directory.hpp"
#include "io/file.hpp"
#include "io/system_error.hpp"
#include "output/file_names.hpp"
#include "output/output_claim.hpp"
#include "output/receipt.hpp"
#include "output/staging_area.hpp"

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

class StagedDirectory final : public Destination {
 public:
  StagedDirectory(const Settings& settings, std::span<const std::filesystem::path> inputs)
      : job_(settings.name), stop_(settings.stop_token), claim_(settings), area_(claim_.path()) {
    const bool replacing = claim_.check(inputs);
    if (!area_.acquire()) claim_.refuse("another job is writing this output");
    // Another job may have committed between the check and the lock.
    if (!replacing) claim_.check(inputs);
    on_stop_.emplace(stop_, [this] {
      const std::unique_lock lock(area_mutex_);
      area_.remove();
    });
  }

  void append(const std::string& name, std::string_view bytes) override {
    const auto lock = hold_area();
    std::uint64_t& size = size_of(name);
    File file = File::open_to_append(area_.output() / name);
    file.write(bytes);
    const std::uint64_t started = size / kWritebackStep * kWritebackStep;
    size += bytes.size();
    const std::uint64_t ready = size / kWritebackStep * kWritebackStep;
    if (ready > started) {
      file.start_writeback(started, ready - started);
      if (ready > kCachedTail) file.evict(ready - kCachedTail);
      const std::uint64_t step = early_sync_step(ready);
      if (ready / step > started / step) sync_early(name);
    }
    file.close();
  }

  void commit() override {
    if (early_sync_.valid()) early_sync_.get();
    // Started together, the writes share the disk's latency and the journal's commit.
    for_each_written([](File& file, std::uint64_t size) { file.start_writeback(0, size); });
    mark_complete();
    for_each_written([](File& file, std::uint64_t) { file.sync(); });

    const auto lock = hold_area();
    for (const std::string& folder : folders_) File::open_to_read(area_.output() / folder).sync();
    File::open_to_read(area_.output()).sync();
    const bool replacing = claim_.check();
    if (replacing) keep_permissions();
    if (!area_.publish(replacing)) claim_.refuse("the output appeared while the job was running");
    area_.remove();
  }

 private:
  /// Keeps a stop request from removing the staging area, or throws if one has come.
  std::shared_lock<std::shared_mutex> hold_area() {
    std::shared_lock lock(area_mutex_);
    if (stop_.stop_requested()) throw_stopped();
    return lock;
  }

  std::uint64_t& size_of(const std::string& name) {
    const std::lock_guard lock(names_mutex_);
    if (const auto known = sizes_.find(name); known != sizes_.end()) return known->second;
    for (auto end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
      const std::string folder = name.substr(0, end);
      const std::filesystem::path path = area_.output() / folder;
      if (folders_.contains(folder)) continue;
      if (::mkdir(path.c_str(), 0777) != 0) throw_system_error(errno, "create the folder", path);
      folders_.insert(folder);
    }
    return sizes_[name];
  }

  void sync_early(const std::string& name) {
    const std::lock_guard lock(early_sync_mutex_);
    if (early_sync_.valid()) {
      if (early_sync_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
      early_sync_.get();
    }
    early_sync_ =
        std::async(std::launch::async,
                   [file = File::open_to_read(area_.output() / name)]() mutable { file.sync(); });
  }

  // An empty file is made durable by the sync of its folder.
  void for_each_written(void (*action)(File&, std::uint64_t size)) {
    for (const auto& [name, size] : sizes_) {
      if (size == 0) continue;
      File file = open_written(name);
      action(file, size);
      file.close();
    }
  }

  File open_written(const std::string& name) {
    const auto lock = hold_area();
    return File::open_to_read(area_.output() / name);
  }

  void mark_complete() {
    const auto lock = hold_area();
    File::create(area_.output() / kSuccessMarker).close();
    Receipt receipt{job_, folders_};
    receipt.names.emplace(kSuccessMarker);
    for (const auto& [name, size] : sizes_) receipt.names.insert(name);
    receipt.attach_to(area_.output());
  }

  // An output that its owner made private stays so.
  void keep_permissions() {
    const auto earlier = link_status(claim_.path());
    if (earlier && ::chmod(area_.output().c_str(), earlier->st_mode & ALLPERMS) != 0) {
      throw_system_error(errno, "keep the permissions", claim_.path());
    }
  }

  std::string job_;
  std::stop_token stop_;
  OutputClaim claim_;

  std::shared_mutex area_mutex_;
  StagingArea area_;

  std::mutex names_mutex_;  // Guards both containers; a size belongs to the thread appending.
  std::map<std::string, std::uint64_t> sizes_;
  std::set<std::string> folders_;

  std::mutex early_sync_mutex_;
  std::future<void> early_sync_;

  std::optional<std::stop_callback<std::function<void()>>> on_stop_;  // Last, to end first.
};

}  // namespace

void check_output(const Settings& settings, std::span<const std::filesystem::path> inputs) {
  OutputClaim(settings).check(inputs);
}

std::unique_ptr<Destination> stage_directory(const Settings& settings,
                                             std::span<const std::filesystem::path> inputs) {
  return std::make_unique<StagedDirectory>(settings, inputs);
}

}  // namespace millrace::detail
