#include <sys/un.h>

#include "cordon/supervisor/hook_client.h"
#include "hook_client/protocol.h"

asm(".pushsection .rodata\n"
    "cordon_hook_begin: .incbin \"" HOOK_CLIENT_IMAGE
    "\"\n"
    "cordon_hook_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char cordon_hook_begin[], cordon_hook_end[];

namespace cordon::supervisor {

Result<std::string> HookProgram(std::string_view socket) {
  constexpr std::size_t kRoom = sizeof(sockaddr_un::sun_path);
  if (socket.size() >= kRoom) return Fail("{} is too long a path for a socket", socket);
  std::string path(socket);
  path.resize(kRoom);
  std::string image(cordon_hook_begin, cordon_hook_end);
  return image.replace(image.find(kSocketPlaceholder), kRoom, path);
}

}  // namespace cordon::supervisor
