#include "hook_wire.h"

#include "cordon/base/file.h"

namespace cordon::supervisor {

Result<std::optional<std::string>> ReadPayload(int fd) {
  Result<std::string> payload = ReadAll(fd, kMaxHookPayload);
  if (payload) return std::move(*payload);
  if (payload.error().code == EFBIG) return std::nullopt;
  return Failure(payload.error());
}

std::string EncodeRequest(const HookRequest& request) {
  std::string bytes(request.dialect.substr(0, kMaxDialectName));
  if (request.payload) bytes.append(1, '\0').append(*request.payload);
  return bytes;
}

HookRequest DecodeRequest(std::string_view bytes) {
  const std::size_t end = bytes.find('\0');
  if (end > kMaxDialectName) return {bytes.substr(0, kMaxDialectName), std::nullopt};
  return {bytes.substr(0, end), bytes.substr(end + 1)};
}

// Standard output is JSON or empty, so it holds no NUL.
std::string EncodeReply(const harness::HookReply& reply) {
  return static_cast<char>(reply.exit_code) + reply.out + '\0' + reply.err;
}

std::optional<harness::HookReply> DecodeReply(std::string_view bytes) {
  const std::size_t end = bytes.find('\0', 1);
  if (end == std::string_view::npos) return std::nullopt;
  return harness::HookReply{.exit_code = static_cast<unsigned char>(bytes.front()),
                            .out = std::string(bytes.substr(1, end - 1)),
                            .err = std::string(bytes.substr(end + 1))};
}

}  // namespace cordon::supervisor
