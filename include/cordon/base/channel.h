#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/fd.h"
#include "cordon/base/result.h"

// Whole messages, with descriptors, between Cordon's own processes over a unix stream socket.
// Both calls block, and neither raises SIGPIPE.
namespace cordon {

struct Message {
  std::string body;
  std::vector<Fd> descriptors;
};

inline constexpr std::size_t kMaxMessageDescriptors = 253;  // the kernel's SCM_MAX_FD

// A message as it is sent: the length of its body, as a native 32-bit integer, and then the body.
std::string Frame(std::string_view body);

Status SendMessage(int socket, std::string_view body, std::span<const int> descriptors = {});

// Nothing when the other end has closed.
Result<std::optional<Message>> ReceiveMessage(int socket);

}  // namespace cordon
