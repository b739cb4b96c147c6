#pragma once

#include <string>
#include <utility>
#include <vector>

namespace millrace::streaming {

/// The names and values in one of Hadoop's XML configuration files, in order.
std::vector<std::pair<std::string, std::string>> read_conf_file(const std::string& path);

}  // namespace millrace::streaming
