#include "fuzz/targets/targets.h"

#include <algorithm>
#include <stdexcept>

namespace cordon::fuzz {

std::span<const Target> Targets() {
  static constexpr Target kTargets[] = {{"posix_path", PosixPath},
                                        {"windows_path", WindowsPath},
                                        {"shell", ShellLine},
                                        {"hook", HookPayload},
                                        {"harness_output", HarnessOutput},
                                        {"terminal", TerminalOutput},
                                        {"profile", ProfileText},
                                        {"journal", JournalText},
                                        {"dns", DnsPacket},
                                        {"tls_and_http", ClientStream},
                                        {"host", HostText},
                                        {"json", JsonText},
                                        {"model_request", ModelRequest},
                                        {"event_stream", EventStream},
                                        {"git_config", GitConfig},
                                        {"git_index", GitIndex},
                                        {"git_refs", GitRefs},
                                        {"text", PlainText},
                                        {"prompt", PromptScreen},
                                        {"conversation", PackedConversation},
                                        {"batch", BatchText},
                                        {"transfer", TransferredJournal},
                                        {"mcp", McpStream},
                                        {"engine", EngineReply},
                                        {"socket_address", SocketAddress},
                                        {"lock_file", LockFile},
                                        {"git_state", GitState},
                                        {"git_manifest", GitManifest}};
  return kTargets;
}

void Require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void RequireInert(std::string_view text) {
  Require(text.find_first_of("\x1b\r\a\b") == std::string_view::npos,
          "no input can steer a terminal");
}

std::pair<std::string_view, std::string_view> FirstLine(std::string_view input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  return {line, input.substr(std::min(input.size(), line.size() + 1))};
}

}  // namespace cordon::fuzz
