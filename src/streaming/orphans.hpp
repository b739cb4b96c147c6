#pragma once

#include <sys/types.h>

#include <set>

namespace millrace::streaming {

/// Adopts the descendants of this process that lose their parent, and kills them when it goes. That
/// catches those that left their task's process group. It changes the whole process, so it is for
/// a program and not for the library.
class OrphanReaper {
 public:
  OrphanReaper();
  OrphanReaper(const OrphanReaper&) = delete;
  OrphanReaper& operator=(const OrphanReaper&) = delete;
  ~OrphanReaper();

 private:
  std::set<pid_t> spared_;  // At first the children we inherited, such as the shell's `>(tee log)`.
};

}  // namespace millrace::streaming
