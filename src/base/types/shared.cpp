#include <millrace/detail/shared.hpp>

namespace millrace::detail {

Shared::Shared() noexcept = default;
Shared::Shared(void* object, void (*destroy)(void*)) : pointer_(object, destroy) {}
Shared::Shared(const Shared& other) noexcept = default;
Shared& Shared::operator=(const Shared& other) noexcept = default;
Shared::~Shared() = default;

}  // namespace millrace::detail
