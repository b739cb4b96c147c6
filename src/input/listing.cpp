#include "input/listing.hpp"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include <millrace/error.hpp>

#include "input/glob.hpp"
#include "io/directory.hpp"
#include "io/system_error.hpp"

namespace millrace::detail {
namespace {

[[noreturn]] void throw_unreachable(int code, const std::string& path) {
  if (code != ENOENT) throw_system_error(code, "access", path);
  throw JobError(link_status(path) ? "input is a link to nothing" : "input does not exist",
                 JobError::Kind::missing_input, {{}, path, {}});
}

/// Lists the files under one input directory, entering each directory once.
class TreeWalk {
 public:
  explicit TreeWalk(std::vector<InputFile>& files) : files_(files) {}

  void run(const std::string& root) {
    exclude_ancestors(root);
    pending_.push_back(root);
    while (!pending_.empty()) {
      const std::string directory = std::move(pending_.front());
      pending_.pop_front();
      if (first_visit(directory)) list(directory);
    }
  }

 private:
  // A link to a directory above the input is a loop too, and must not pull in the neighbours.
  void exclude_ancestors(const std::string& root) {
    std::error_code unresolved;
    auto path = std::filesystem::canonical(root, unresolved);
    while (path.has_relative_path()) {
      path = path.parent_path();
      first_visit(path);
    }
  }

  bool first_visit(const std::string& directory) {
    struct stat status {};
    if (::stat(directory.c_str(), &status) != 0) throw_unreachable(errno, directory);
    return visited_.insert(identity_of(status)).second;
  }

  void list(const std::string& directory) {
    std::vector<std::string> names = names_in(directory);
    std::sort(names.begin(), names.end());
    for (const std::string& name : names) {
      if (is_hidden(name)) continue;
      std::string path = join_path(directory, name);
      struct stat status {};
      if (::stat(path.c_str(), &status) != 0) {
        if (errno != ELOOP) throw_unreachable(errno, path);
      } else if (S_ISREG(status.st_mode)) {
        files_.push_back({std::move(path), static_cast<std::uint64_t>(status.st_size), true});
      } else if (S_ISDIR(status.st_mode)) {
        queue(std::move(path));
      }
    }
  }

  // Links wait at the back, so that a directory with two names is read under its real one.
  void queue(std::string directory) {
    const auto status = link_status(directory);
    if (status && S_ISLNK(status->st_mode)) {
      pending_.push_back(std::move(directory));
    } else {
      pending_.push_front(std::move(directory));
    }
  }

  std::vector<InputFile>& files_;
  std::set<FileIdentity> visited_;
  std::deque<std::string> pending_;
};

/// Files under /proc claim to be empty, and are not.
bool has_true_size(const std::string& path, const struct stat& status) {
  struct statfs file_system {};
  return status.st_size > 0 || ::statfs(path.c_str(), &file_system) != 0 ||
         file_system.f_type != PROC_SUPER_MAGIC;
}

void add_named(const std::string& path, std::vector<InputFile>& files) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) throw_unreachable(errno, path);
  if (S_ISDIR(status.st_mode)) {
    TreeWalk(files).run(path);
  } else if (S_ISREG(status.st_mode) && has_true_size(path, status)) {
    // A glob can match a file called `-`.
    files.push_back({path == "-" ? "./-" : path, static_cast<std::uint64_t>(status.st_size), true});
  } else {
    files.push_back({path, 0, false});
  }
}

}  // namespace

std::vector<InputFile> list_inputs(std::span<const std::filesystem::path> inputs) {
  const auto is_standard_input = [](const auto& input) { return input.native() == "-"; };
  if (std::count_if(inputs.begin(), inputs.end(), is_standard_input) > 1) {
    throw JobError("standard input can be read only once", JobError::Kind::bad_settings);
  }
  std::vector<InputFile> files;
  for (const std::filesystem::path& input : inputs) {
    if (is_standard_input(input)) {
      files.push_back({"-", 0, false});
    } else {
      for (const std::string& path : expand_input(input)) add_named(path, files);
    }
  }
  std::sort(files.begin(), files.end(),
            [](const InputFile& a, const InputFile& b) { return a.path < b.path; });
  return files;
}

}  // namespace millrace::detail
