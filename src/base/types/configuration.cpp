#include <fmt/format.h>
#include <strings.h>

#include <stdexcept>

#include <millrace/configuration.hpp>

#include "base/types/parse.hpp"

namespace millrace {
namespace {

[[noreturn]] void throw_bad_value(std::string_view key, std::string_view value,
                                  std::string_view expected) {
  throw std::invalid_argument(fmt::format("{} is '{}', which is not {}", key, value, expected));
}

// Hadoop trims typed values, as XML files often pad them.

bool parse_bool(std::string_view key, std::string_view value) {
  const std::string word(detail::trimmed(value));
  if (::strcasecmp(word.c_str(), "true") == 0) return true;
  if (::strcasecmp(word.c_str(), "false") == 0) return false;
  throw_bad_value(key, value, "true or false");
}

template <class Number>
Number parse_number(std::string_view key, std::string_view value) {
  const auto number = detail::parse_number<Number>(detail::trimmed(value));
  if (number) return *number;
  if (number.error() == std::errc::result_out_of_range) throw_bad_value(key, value, "within range");
  throw_bad_value(key, value, std::integral<Number> ? "a whole number" : "a number");
}

}  // namespace

void Configuration::set(std::string key, std::string value) {
  entries_[std::move(key)] = std::move(value);
}

bool Configuration::contains(std::string_view key) const { return entries_.contains(key); }

template <ConfigurationValue T>
T Configuration::get(std::string_view key) const {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) {
    throw std::invalid_argument(fmt::format("{0} is not set; give it as -D {0}=VALUE", key));
  }
  if constexpr (std::same_as<T, std::string>) {
    return entry->second;
  } else if constexpr (std::same_as<T, bool>) {
    return parse_bool(key, entry->second);
  } else {
    return parse_number<T>(key, entry->second);
  }
}

template std::string Configuration::get<std::string>(std::string_view) const;
template bool Configuration::get<bool>(std::string_view) const;
template int Configuration::get<int>(std::string_view) const;
template std::int64_t Configuration::get<std::int64_t>(std::string_view) const;
template double Configuration::get<double>(std::string_view) const;

}  // namespace millrace
