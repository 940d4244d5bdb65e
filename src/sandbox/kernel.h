#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string_view>

#include "cordon/base/file.h"

// Small wrappers that several of the kernel facilities share.
namespace cordon::sandbox {

// An O_PATH descriptor, found under openat2's RESOLVE_* rules.
Result<Fd> Locate(int directory, const Path& path, std::uint64_t resolve, int flags = 0);

Result<struct stat> StatusOf(int fd);

// Where an open file is now, as /proc tells it.
Result<Path> PathOf(int fd);

// One write to a file of /proc or of a cgroup.
Status WriteSetting(int directory, const Path& path, std::string_view value);
Result<std::string> ReadSetting(int directory, const Path& path);

// The number after `label` in text like that of /proc/PID/status; 0 when it is not there.
std::uint64_t NumberAfter(std::string_view text, std::string_view label);

// For errors that come from how the host is set up: appends what to change.
Failure WithFix(Error error, std::string_view fix);

}  // namespace cordon::sandbox
