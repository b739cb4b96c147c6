#include "streaming/workspace.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "errors/refuse.hpp"
#include "io/system_error.hpp"
#include "runtime/machine.hpp"

namespace millrace::streaming {
namespace {

namespace fs = std::filesystem;

/// A script must be a copy: it needs a run bit, and Python imports from beside a link's target.
constexpr std::uintmax_t kLargestCopy = std::uintmax_t{16} << 20;

struct Shipment {
  fs::path source;
  std::string name;
};

Shipment shipment_of(const std::string& file) {
  const std::size_t mark = fs::exists(file) ? std::string::npos : file.rfind('#');
  const std::string path = file.substr(0, mark);
  if (!fs::exists(path)) {
    detail::refuse(fmt::format("the file to ship, '{}', does not exist", path));
  }
  fs::path source = fs::absolute(path).lexically_normal();
  if (!source.has_filename()) source = source.parent_path();
  std::string name = mark == std::string::npos ? source.filename().native() : file.substr(mark + 1);
  if (name.empty() || name == "." || name == ".." || name.find('/') != std::string::npos) {
    detail::refuse(fmt::format("'{}' must be shipped under a plain file name", file));
  }
  return {fs::canonical(path), std::move(name)};
}

}  // namespace

TemporaryDirectory::TemporaryDirectory(const fs::path& parent, const std::string& prefix) {
  std::string name = fs::absolute(parent) / (prefix + "XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) {
    detail::throw_system_error(errno, "create a temporary directory", parent);
  }
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Workspace::Workspace(Surroundings surroundings)
    : surroundings_(std::move(surroundings)),
      scratch_(surroundings_.temp_dir.empty() ? detail::default_spill_directory()
                                              : surroundings_.temp_dir,
               "millrace-streaming-") {
  if (surroundings_.files.empty()) return;
  try {
    ship_files();
  } catch (const fs::filesystem_error& error) {
    detail::throw_system_error(error.code().value(), "ship", error.path1());
  }
}

void Workspace::ship_files() {
  const fs::path current = std::exchange(working_, scratch() / "work");
  fs::create_directory(working_);
  std::map<std::string, fs::path> shipped;
  for (const std::string& file : surroundings_.files) {
    const Shipment shipment = shipment_of(file);
    const auto [earlier, is_new] = shipped.emplace(shipment.name, shipment.source);
    if (earlier->second != shipment.source) {
      detail::refuse(fmt::format("two files would be shipped as '{}'; rename one with PATH#NAME",
                                 shipment.name));
    }
    if (!is_new) continue;
    const fs::path target = working_ / shipment.name;
    if (fs::is_regular_file(shipment.source) && fs::file_size(shipment.source) <= kLargestCopy) {
      fs::copy_file(shipment.source, target);
      fs::permissions(target, fs::perms::owner_exec, fs::perm_options::add);
    } else {
      fs::create_symlink(shipment.source, target);
    }
  }
  for (const fs::path& entry :
       fs::directory_iterator(current, fs::directory_options::skip_permission_denied)) {
    if (!shipped.contains(entry.filename())) fs::create_symlink(entry, working_ / entry.filename());
  }
}

std::string Workspace::search_path() const {
  const auto given = surroundings_.environment.find("PATH");
  if (given != surroundings_.environment.end()) return given->second;
  const char* const inherited = std::getenv("PATH");
  return inherited != nullptr ? inherited : "/usr/local/bin:/usr/bin:/bin";
}

void Workspace::log(Text lines) const {
  if (surroundings_.on_log) surroundings_.on_log(lines);
}

}  // namespace millrace::streaming
