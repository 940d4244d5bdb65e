#pragma once

#include <chrono>

#include "cordon/base/file.h"

// Unix stream sockets at paths of any length.
namespace cordon::supervisor {

Result<Fd> ListenAt(const Path& path);

// Connecting, and each later send or receive, fails with EAGAIN after `patience`.
Result<Fd> ConnectTo(const Path& path, std::chrono::seconds patience);

Status SetPatience(int socket, std::chrono::seconds patience);

}  // namespace cordon::supervisor
