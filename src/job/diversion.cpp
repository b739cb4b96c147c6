#include "job/diversion.hpp"

#include <atomic>

namespace millrace::detail {

namespace {

std::atomic<const Diversion*> waiting = nullptr;

}  // namespace

Diversion::Diversion(Take take) : take_(std::move(take)) { waiting = this; }

Diversion::~Diversion() { waiting = nullptr; }

void Diversion::offer(const Plan& plan, bool keeps_output) {
  if (const Diversion* diversion = waiting.exchange(nullptr)) diversion->take_(plan, keeps_output);
}

}  // namespace millrace::detail
