#include "base/io/file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <string>
#include <utility>

#include <millrace/error.hpp>

#include "base/io/system_error.hpp"

namespace millrace::detail {
namespace {

/// How long a wait on a pipe may overrun a stop request.
constexpr int kStopCheckMilliseconds = 50;

int open_descriptor(const std::filesystem::path& path, int flags, mode_t mode = 0666) {
  return uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); });
}

int opened(int descriptor, std::string_view operation, const std::filesystem::path& path) {
  if (descriptor < 0) throw_system_error(errno, operation, path);
  return descriptor;
}

int duplicate(int descriptor) { return ::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1); }

/// Swallows the SIGPIPE that this thread's writes raise, leaving the process's handler alone.
class SigpipeGuard {
 public:
  SigpipeGuard() {
    sigemptyset(&sigpipe_);
    sigaddset(&sigpipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe_, &before_);
  }
  SigpipeGuard(const SigpipeGuard&) = delete;
  SigpipeGuard& operator=(const SigpipeGuard&) = delete;
  ~SigpipeGuard() {
    const timespec no_wait{};
    uninterrupted([&] { return sigtimedwait(&sigpipe_, nullptr, &no_wait); });
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t sigpipe_{};
  sigset_t before_{};
};

/// Writes what fits to a stream that `poll` found ready. Its mode is shared with other processes,
/// so it cannot be made non-blocking.
ssize_t write_without_waiting(int descriptor, std::string_view bytes) {
  const iovec piece{const_cast<char*>(bytes.data()), bytes.size()};
  const ssize_t count = ::pwritev2(descriptor, &piece, 1, -1, RWF_NOWAIT);
  if (count >= 0 || errno != EOPNOTSUPP) return count;
  return ::write(descriptor, bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
}

void write_back(int descriptor, std::uint64_t offset, std::uint64_t size, unsigned flags,
                const std::filesystem::path& path) {
  if (size == 0) return;  // To the kernel, zero means the whole file.
  const int result =
      ::sync_file_range(descriptor, static_cast<off_t>(offset), static_cast<off_t>(size), flags);
  // Only a hint where it is unsupported, but a disk error seen here is not reported again.
  if (result != 0 && (errno == EIO || errno == ENOSPC || errno == EDQUOT)) {
    throw_system_error(errno, "write", path);
  }
}

}  // namespace

File::File(int descriptor, std::filesystem::path path)
    : descriptor_(descriptor), path_(std::move(path)) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      is_stream_(other.is_stream_),
      path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  File taken(std::move(other));
  std::swap(descriptor_, taken.descriptor_);
  std::swap(is_stream_, taken.is_stream_);
  std::swap(path_, taken.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open_to_read(const std::filesystem::path& path) {
  if (path.native() == "-") {
    const std::filesystem::path name = "standard input";
    return {opened(duplicate(STDIN_FILENO), "open", name), name};
  }
  return {opened(open_descriptor(path, O_RDONLY | O_NONBLOCK), "open", path), path};
}

File File::open_to_append(const std::filesystem::path& path) {
  return {opened(open_descriptor(path, O_WRONLY | O_CREAT | O_APPEND), "open to write", path),
          path};
}

File File::open_to_write(const std::filesystem::path& path) {
  return {opened(open_descriptor(path, O_WRONLY), "open to write", path), path};
}

File File::create(const std::filesystem::path& path) {
  return {opened(open_descriptor(path, O_WRONLY | O_CREAT | O_TRUNC), "create", path), path};
}

File File::standard_output() {
  const std::filesystem::path name = "standard output";
  File file(opened(duplicate(STDOUT_FILENO), "open", name), name);
  struct stat status{};
  file.is_stream_ = ::fstat(file.descriptor_, &status) != 0 || !S_ISREG(status.st_mode);
  return file;
}

File File::temporary(const std::filesystem::path& directory) {
  int descriptor = open_descriptor(directory, O_RDWR | O_TMPFILE | O_EXCL, 0600);
  if (descriptor < 0 && errno == EOPNOTSUPP) {
    std::string name = directory / ".millrace-XXXXXX";
    descriptor = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor >= 0) ::unlink(name.c_str());
  }
  return {opened(descriptor, "create a temporary file", directory), directory / "(temporary file)"};
}

std::filesystem::path File::alias() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

void File::wait_until_ready(short event, const std::stop_token& stop) const {
  pollfd watched{descriptor_, event, 0};
  while (!stop.stop_requested()) {
    const int ready = ::poll(&watched, 1, stop.stop_possible() ? kStopCheckMilliseconds : -1);
    if (ready > 0) return;
    if (ready < 0 && errno != EINTR) throw_system_error(errno, "wait", path_);
  }
  throw_stopped();
}

std::size_t File::read(char* into, std::size_t size, const std::stop_token& stop) {
  for (;;) {
    // First, because a named pipe whose writer has yet to come reads as ended.
    wait_until_ready(POLLIN, stop);
    const ssize_t count = ::read(descriptor_, into, size);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR && errno != EAGAIN) throw_system_error(errno, "read", path_);
  }
}

void File::read_in_pieces(const std::stop_token& stop,
                          const std::function<void(std::string_view)>& take) {
  const Pages piece(std::size_t{512} << 10);
  std::size_t size = 0;
  do {
    size = read(piece.data(), piece.size(), stop);
    take({piece.data(), size});
  } while (size > 0);
}

void File::read_at(char* into, std::size_t size, std::uint64_t offset) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = uninterrupted([&] {
      return ::pread(descriptor_, into + done, size - done, static_cast<off_t>(offset + done));
    });
    if (count < 0) throw_system_error(errno, "read", path_);
    if (count == 0) {
      throw JobError("the file shrank while the job was reading it; rerun once it is at rest",
                     JobError::Kind::failed, {{}, path_, offset + done});
    }
    done += static_cast<std::size_t>(count);
  }
}

void File::write(std::string_view bytes, const std::stop_token& stop) {
  if (is_stream_) return write_to_stream(bytes, stop);
  while (!bytes.empty()) {
    const ssize_t count =
        uninterrupted([&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
    if (count < 0) throw_system_error(errno, "write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::write_to_stream(std::string_view bytes, const std::stop_token& stop) {
  const SigpipeGuard guard;
  while (!bytes.empty()) {
    wait_until_ready(POLLOUT, stop);
    const ssize_t count = write_without_waiting(descriptor_, bytes);
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EPIPE) {
      throw JobError("its reader has closed it", JobError::Kind::output_closed, {{}, path_, {}});
    } else if (errno != EINTR && errno != EAGAIN) {
      throw_system_error(errno, "write", path_);
    }
  }
}

void File::write_at(std::string_view bytes, std::uint64_t offset) const {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] {
      return ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
    if (count < 0) throw_system_error(errno, "write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

void File::discard(std::uint64_t offset, std::uint64_t size) const noexcept {
  ::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(size));
}

void File::start_writeback(std::uint64_t offset, std::uint64_t size) {
  write_back(descriptor_, offset, size, SYNC_FILE_RANGE_WRITE, path_);
}

void File::evict(std::uint64_t size) {
  if (size == 0) return;
  write_back(descriptor_, 0, size,
             SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER,
             path_);
  ::posix_fadvise(descriptor_, 0, static_cast<off_t>(size), POSIX_FADV_DONTNEED);
}

bool File::try_lock() {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw_system_error(errno, "lock", path_);
  return false;
}

struct stat File::status() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) throw_system_error(errno, "access", path_);
  return status;
}

bool File::is_on_fuse() const {
  struct statfs file_system{};
  return ::fstatfs(descriptor_, &file_system) == 0 && file_system.f_type == FUSE_SUPER_MAGIC;
}

char* File::map_privately(std::uint64_t offset, std::size_t size) const {
  void* const start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                             descriptor_, static_cast<off_t>(offset));
  if (start == MAP_FAILED) throw_system_error(errno, "map into memory", path_);
  return static_cast<char*>(start);
}

bool File::still_has_its_name(std::uint64_t least_size) const {
  struct stat held{};
  struct stat named{};
  return ::fstat(descriptor_, &held) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino &&
         std::cmp_greater_equal(held.st_size, least_size);
}

void File::sync() {
  // EINVAL is a pipe, or a file system with nothing to sync.
  if (uninterrupted([&] { return ::fsync(descriptor_); }) != 0 && errno != EINVAL) {
    throw_system_error(errno, "sync", path_);
  }
}

void File::close() {
  const int descriptor = std::exchange(descriptor_, -1);
  if (descriptor >= 0 && ::close(descriptor) != 0 && errno != EINTR) {
    throw_system_error(errno, "close", path_);
  }
}

}  // namespace millrace::detail
