#include "hook_wire.h"

#include "cordon/base/file.h"

namespace cordon::supervisor {

Result<std::optional<std::string>> ReadPayload(int fd) {
  Result<std::string> payload = ReadAll(fd, kMaxHookPayload);
  if (payload) return std::move(*payload);
  if (payload.error().code == EFBIG) return std::nullopt;
  return Failure(payload.error());
}

HookRequest DecodeRequest(std::string_view bytes) {
  const std::size_t end = bytes.find('\0');
  if (end > kMaxDialectName) return {bytes.substr(0, kMaxDialectName), std::nullopt};
  return {bytes.substr(0, end), bytes.substr(end + 1)};
}

std::string EncodeReply(const harness::HookReply& reply) {
  return static_cast<char>(reply.exit_code) + reply.out + '\0' + reply.err;
}

}  // namespace cordon::supervisor
