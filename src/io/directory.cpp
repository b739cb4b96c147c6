#include "io/directory.hpp"

#include <boost/filesystem/directory.hpp>

#include "io/system_error.hpp"

namespace millrace::detail {

std::vector<std::string> names_in(const std::string& directory) {
  const std::string path = directory.empty() ? "." : directory;
  std::vector<std::string> names;
  boost::system::error_code error;
  for (boost::filesystem::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename().native());
  }
  if (error) throw_system_error(error.value(), "list the directory", path);
  return names;
}

std::string join_path(std::string_view directory, std::string_view name) {
  std::string path;
  path.reserve(directory.size() + 1 + name.size());
  path += directory;
  if (!directory.empty() && !directory.ends_with('/')) path += '/';
  path += name;
  return path;
}

std::optional<struct stat> link_status(const std::string& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) == 0) return status;
  if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) return std::nullopt;
  throw_system_error(errno, "access", path);
}

}  // namespace millrace::detail
