#pragma once

#include <millrace/detail/shapes.hpp>

#if defined(__SANITIZE_ADDRESS__)
#define MILLRACE_POISONS_VIEWS true
#elif defined(__has_feature)
#define MILLRACE_POISONS_VIEWS __has_feature(address_sanitizer)
#else
#define MILLRACE_POISONS_VIEWS false
#endif

namespace millrace::detail {

inline constexpr bool kPoisonsViews = MILLRACE_POISONS_VIEWS;

/// Under AddressSanitizer, moves views to heap blocks that the next `guard` frees, so that a view
/// kept too long is reported instead of showing other bytes. Otherwise it does nothing.
class ViewGuard {
 public:
  template <class T>
  void guard([[maybe_unused]] T& value) {
    if constexpr (kPoisonsViews && HoldsView<T>) {
      copies_.clear();
      copy_views(value);
    }
  }

 private:
  template <class T>
  void copy_views([[maybe_unused]] T& value) {
    if constexpr (std::same_as<T, Text>) {
      value = Text(copies_.emplace_back(value.begin(), value.end()).data(), value.size());
    } else if constexpr (!HoldsView<T>) {
      return;
    } else if constexpr (Vector<T>) {
      for (auto& element : value) copy_views(element);
    } else if constexpr (Reversed<T>) {
      copy_views(value.value);
    } else {
      for_each_field(value, [&](auto& field, auto) { this->copy_views(field); });
    }
  }

  std::vector<std::vector<char>> copies_;
};

}  // namespace millrace::detail
