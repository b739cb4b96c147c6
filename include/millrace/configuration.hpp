#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace millrace {

template <class T>
concept ConfigurationValue =
    std::same_as<T, std::string> || std::same_as<T, bool> || std::same_as<T, int> ||
    std::same_as<T, std::int64_t> || std::same_as<T, double>;

/// A job's `-D key=value` pairs. Tasks read it from any thread; nothing changes it during a run.
class Configuration {
 public:
  using Entries = std::map<std::string, std::string, std::less<>>;

  void set(std::string key, std::string value);
  [[nodiscard]] bool contains(std::string_view key) const;
  [[nodiscard]] const Entries& entries() const { return entries_; }

  /// Throws `std::invalid_argument`, naming the key, if it is unset or its value is not a `T`.
  template <ConfigurationValue T = std::string>
  [[nodiscard]] T get(std::string_view key) const;

  /// Only an unset key gives `fallback`: a value that is not a `T` still throws.
  template <ConfigurationValue T>
  [[nodiscard]] T get(std::string_view key, T fallback) const {
    return contains(key) ? get<T>(key) : std::move(fallback);
  }
  [[nodiscard]] std::string get(std::string_view key, const char* fallback) const {
    return get<std::string>(key, fallback);
  }

 private:
  Entries entries_;
};

}  // namespace millrace
