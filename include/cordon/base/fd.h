#pragma once

#include <utility>

#include "cordon/base/result.h"

namespace cordon {

// The one owner of a file descriptor. A plain `int` in an interface is always borrowed.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) noexcept : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.Release()) {}
  Fd& operator=(Fd&& other) noexcept {
    Reset(other.Release());
    return *this;
  }
  ~Fd() { Reset(); }

  int get() const noexcept { return fd_; }
  explicit operator bool() const noexcept { return fd_ >= 0; }
  [[nodiscard]] int Release() noexcept { return std::exchange(fd_, -1); }
  // Leaves errno alone, so that a descriptor can go out of scope between a call and its check.
  void Reset(int fd = -1) noexcept;

 private:
  int fd_ = -1;
};

// All of these are close-on-exec.
struct Pipe {
  Fd read;
  Fd write;
};
Result<Pipe> MakePipe();
Result<std::pair<Fd, Fd>> MakeSocketPair(int type);
Result<Fd> Duplicate(int fd);

}  // namespace cordon
