#include "warden/unix_names.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "kernel.h"

namespace cordon::sandbox::warden {
namespace {

constexpr std::size_t kMaxSocketFiles = 100'000;

Result<mode_t> UmaskOf(pid_t thread) {
  const std::string status =
      CORDON_TRY(ReadSetting(AT_FDCWD, fmt::format("/proc/{}/status", thread)));
  // The digits are octal.
  const std::uint64_t digits = NumberAfter(status, "\nUmask:");
  return static_cast<mode_t>((digits / 100 * 64) + (digits / 10 % 10 * 8) + (digits % 10));
}

}  // namespace

Route RouteToFile(Fd file) {
  std::string address = FormatUnixName(NameOfOwn(file.get()));
  return {std::move(address), std::move(file)};
}

UnixNames::UnixNames(const Plan& plan, std::vector<Path> writable)
    : writable_(std::move(writable)),
      abstract_prefix_(fmt::format("{}{}/", '\0',
                                   plan.staging.filename().native() + std::to_string(::getpid()))) {
  for (const Mount& mount : plan.mounts) {
    const auto* bind = std::get_if<sandbox::Bind>(&mount.what);
    struct stat status{};
    if (bind != nullptr && bind->access == Access::kWritable &&
        ::lstat(bind->source.c_str(), &status) == 0 && S_ISSOCK(status.st_mode)) {
      socket_files_.insert(Identify(status));
    }
  }
}

UnixNames::SocketFile UnixNames::Identify(const struct stat& status) {
  return {status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

std::string UnixNames::AbstractAddress(const std::string& name) const {
  return FormatUnixName(abstract_prefix_ + name.substr(1));
}

Result<Reply> UnixNames::Bind(const Call& call, int socket, const std::string& address) {
  const std::string name = ParseUnixName(address);
  if (name.empty()) return OutcomeOf(BindTo(socket, address));
  if (name.starts_with('\0')) return OutcomeOf(BindTo(socket, AbstractAddress(name)));
  return BindPath(call, socket, name);
}

Result<Reply> UnixNames::BindPath(const Call& call, int socket, const std::string& path) {
  if (socket_files_.size() == kMaxSocketFiles) return Errno(ENOBUFS);
  CORDON_TRY(OutcomeOf(::chdir(call.Descriptor(AT_FDCWD).c_str())));
  timespec before{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &before);
  const std::string address = FormatUnixName(path);
  const mode_t own_mask = ::umask(CORDON_TRY(UmaskOf(call.thread())));
  Result<Reply> bound = OutcomeOf(BindTo(socket, address));
  ::umask(own_mask);
  if (!bound) return bound;
  // By now the path could lead to a socket of the host's, which would be elsewhere or older.
  const Fd file = CORDON_TRY(Open(path, O_PATH | O_NOFOLLOW));
  const Path place = CORDON_TRY(PathOf(file.get()));
  const struct stat status = CORDON_TRY(StatusOf(file.get()));
  const timespec& made = status.st_mtim;
  if (S_ISSOCK(status.st_mode) &&
      std::ranges::any_of(writable_, [&](const Path& tree) { return IsWithin(place, tree); }) &&
      std::tuple(made.tv_sec, made.tv_nsec) >=
          std::tuple(before.tv_sec, made.tv_nsec == 0 ? 0 : before.tv_nsec)) {
    socket_files_.insert(Identify(status));
  }
  return bound;
}

Result<Route> UnixNames::Find(const Call& call, const std::string& name) const {
  if (name.empty()) return Errno(EINVAL);
  if (name.starts_with(abstract_prefix_)) return Route{FormatUnixName(name)};
  if (name.starts_with('\0')) return Route{AbstractAddress(name)};
  Fd file = CORDON_TRY(call.Find(AT_FDCWD, name, 0));
  if (!socket_files_.contains(Identify(CORDON_TRY(StatusOf(file.get()))))) {
    return Errno(ECONNREFUSED);
  }
  return RouteToFile(std::move(file));
}

}  // namespace cordon::sandbox::warden
