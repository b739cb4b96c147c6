#pragma once

#include <memory>
#include <utility>

namespace millrace::detail {

/// Owns an object of any type, together with its copies. Each kind of smart pointer would cost a
/// job some 50 ms to compile, so this one kind serves all, and its members are out of line.
class Shared {
 public:
  template <class T, class... Arguments>
  static Shared make(Arguments&&... arguments) {
    return {new T(std::forward<Arguments>(arguments)...),
            [](void* object) { delete static_cast<T*>(object); }};
  }

  Shared() noexcept;
  Shared(const Shared& other) noexcept;
  Shared& operator=(const Shared& other) noexcept;
  ~Shared();

  [[nodiscard]] void* get() const { return pointer_.get(); }
  /// `T` is the type that it was made with.
  template <class T>
  [[nodiscard]] T& as() const {
    return *static_cast<T*>(get());
  }

 private:
  Shared(void* object, void (*destroy)(void*));

  std::shared_ptr<void> pointer_;
};

}  // namespace millrace::detail
