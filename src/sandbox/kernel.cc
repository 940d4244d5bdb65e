#include "kernel.h"

#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cordon/base/number.h"
#include "cordon/base/text.h"

namespace cordon::sandbox {

Result<Fd> Locate(int directory, const Path& path, std::uint64_t resolve, int flags) {
  const open_how how{.flags = static_cast<unsigned>(flags | O_PATH | O_CLOEXEC),
                     .resolve = resolve};
  while (true) {
    Fd fd(static_cast<int>(::syscall(SYS_openat2, directory, path.c_str(), &how, sizeof how)));
    if (fd) return fd;
    // A rename or mount anywhere on the host makes a confined lookup through ".." start over.
    if (errno != EAGAIN) return FailErrno("cannot open {}", path);
  }
}

Result<struct stat> StatusOf(int fd) {
  struct stat status{};
  if (::fstat(fd, &status) != 0) return FailErrno("cannot examine descriptor {}", fd);
  return status;
}

Result<Path> PathOf(int fd) {
  std::error_code error;
  Path path = std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", fd), error);
  if (error) return FailCode(error.value(), "cannot find an open file in /proc");
  return path;
}

Status WriteSetting(int directory, const Path& path, std::string_view value) {
  const Fd file = CORDON_TRY(OpenAt(directory, path, O_WRONLY));
  if (::write(file.get(), value.data(), value.size()) < 0) {
    return FailErrno("cannot write {}", path);
  }
  return {};
}

Result<std::string> ReadSetting(int directory, const Path& path) {
  const Fd file = CORDON_TRY(OpenAt(directory, path, O_RDONLY));
  return std::string(Trim(CORDON_TRY(ReadAll(file.get(), 1 << 20))));
}

std::uint64_t NumberAfter(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return 0;
  return NumberAtStart<std::uint64_t>(Trim(text.substr(at + label.size())));
}

Failure WithFix(Error error, std::string_view fix) {
  error.message.append("; ").append(fix);
  return Failure(std::move(error));
}

}  // namespace cordon::sandbox
