#include "cordon/base/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>

namespace cordon {
namespace {

using Length = std::uint32_t;

struct alignas(cmsghdr) ControlBuffer {
  char bytes[CMSG_SPACE(kMaxMessageDescriptors * sizeof(int))];
};

std::vector<Fd> DescriptorsIn(msghdr& header) {
  std::vector<Fd> descriptors;
  const cmsghdr* control = CMSG_FIRSTHDR(&header);
  if (control == nullptr || control->cmsg_type != SCM_RIGHTS) return descriptors;
  std::vector<int> numbers((control->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  std::memcpy(numbers.data(), CMSG_DATA(control), numbers.size() * sizeof(int));
  descriptors.reserve(numbers.size());
  for (const int number : numbers) descriptors.emplace_back(number);
  return descriptors;
}

}  // namespace

std::string Frame(std::string_view body) {
  const auto length = static_cast<Length>(body.size());
  return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(body);
}

Status SendMessage(int socket, std::string_view body, std::span<const int> descriptors) {
  if (descriptors.size() > kMaxMessageDescriptors) return Fail("too many descriptors to send");
  std::string frame = Frame(body);
  iovec rest{frame.data(), frame.size()};
  msghdr header{.msg_iov = &rest, .msg_iovlen = 1};
  ControlBuffer buffer{};
  if (!descriptors.empty()) {
    header.msg_control = buffer.bytes;
    header.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
    cmsghdr* control = CMSG_FIRSTHDR(&header);
    control->cmsg_len = CMSG_LEN(descriptors.size_bytes());
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(control), descriptors.data(), descriptors.size_bytes());
  }
  while (rest.iov_len > 0) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::sendmsg(socket, &header, MSG_NOSIGNAL));
    if (sent < 0) return FailErrno("cannot send a message");
    rest = {static_cast<char*>(rest.iov_base) + sent, rest.iov_len - sent};
    header.msg_controllen = 0;
  }
  return {};
}

Result<std::optional<Message>> ReceiveMessage(int socket) {
  Length length = 0;
  iovec vector{&length, sizeof length};
  ControlBuffer buffer{};
  msghdr header{.msg_iov = &vector,
                .msg_iovlen = 1,
                .msg_control = buffer.bytes,
                .msg_controllen = sizeof buffer.bytes};
  const ssize_t got =
      TEMP_FAILURE_RETRY(::recvmsg(socket, &header, MSG_WAITALL | MSG_CMSG_CLOEXEC));
  // A peer that closes with our data unread gives ECONNRESET in place of the end of the stream.
  if (got == 0 || (got < 0 && errno == ECONNRESET)) return std::nullopt;
  if (got < 0) return FailErrno("cannot receive a message");
  Message message{.descriptors = DescriptorsIn(header)};
  if (got != sizeof length || (header.msg_flags & MSG_CTRUNC) != 0) {
    return Fail("a message was cut short");
  }
  message.body.resize(length);
  for (std::size_t filled = 0; filled < length;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::recv(socket, &message.body[filled], length - filled, MSG_WAITALL));
    if (count <= 0) return Fail("a message was cut short");
    filled += count;
  }
  return message;
}

}  // namespace cordon
