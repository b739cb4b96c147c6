#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/file.hpp"

namespace millrace::detail {

/// A locked, hidden directory beside an output path, in which the output is built:
///
///     .NAME.millrace/lock      locked while the job lives
///     .NAME.millrace/output/   becomes NAME
///
/// Its name depends only on the output's, so racing jobs meet at one lock, and whoever gets the
/// lock knows that anything else in there was left by a dead job.
class StagingArea {
 public:
  /// `target` is absolute. Touches nothing.
  explicit StagingArea(std::filesystem::path target);
  StagingArea(const StagingArea&) = delete;
  StagingArea& operator=(const StagingArea&) = delete;
  ~StagingArea() { remove(); }

  /// Makes an empty `output()`, and any missing parents of the target. False if a live job has it.
  [[nodiscard]] bool acquire();
  [[nodiscard]] const std::filesystem::path& output() const { return output_; }

  /// Durably moves `output()` to the target, or throws with the target as it was. False if the
  /// target exists and `replace` is not set.
  [[nodiscard]] bool publish(bool replace);

  /// Removes all that `acquire` made and `publish` did not move, and any replaced output.
  void remove() noexcept;

 private:
  void make_parents(const std::filesystem::path& directory);
  std::optional<File> open_lock();
  /// Returns where the target's former directory now is.
  std::filesystem::path replace_target(const std::filesystem::path& incoming);

  std::filesystem::path target_;
  std::filesystem::path root_;
  std::filesystem::path lock_path_;
  std::filesystem::path output_;
  std::filesystem::path spare_;  // Takes a replaced output where two names cannot be exchanged.
  std::vector<std::filesystem::path> made_directories_;  // Outermost first.
  std::optional<File> lock_;
};

}  // namespace millrace::detail
