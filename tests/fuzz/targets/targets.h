#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

// Each target feeds any bytes to a parser and to what uses its result, and throws if a promise of
// theirs is broken.
namespace cordon::fuzz {

struct Target {
  std::string_view name;  // also of its directory of seeds
  void (*run)(std::string_view input);
};
std::span<const Target> Targets();

void Require(bool holds, const char* promise);
// Throws unless a terminal would only show the text.
void RequireInert(std::string_view text);
// The first line and the rest, for a target that needs two inputs.
std::pair<std::string_view, std::string_view> FirstLine(std::string_view input);
// All that the MCP server says in a session, in which no tool does anything.
std::string McpRepliesTo(std::string_view requests);

void PosixPath(std::string_view input);
void WindowsPath(std::string_view input);
void ShellLine(std::string_view input);
void HookPayload(std::string_view input);
void HarnessOutput(std::string_view input);
void TerminalOutput(std::string_view input);
void ProfileText(std::string_view input);
void JournalText(std::string_view input);
void DnsPacket(std::string_view input);
void ClientStream(std::string_view input);
void HostText(std::string_view input);
void JsonText(std::string_view input);
void ModelRequest(std::string_view input);
void EventStream(std::string_view input);
void GitConfig(std::string_view input);
void GitIndex(std::string_view input);
void GitRefs(std::string_view input);
void PlainText(std::string_view input);
void PromptScreen(std::string_view input);
void PackedConversation(std::string_view input);
void BatchText(std::string_view input);
void TransferredJournal(std::string_view input);
void McpStream(std::string_view input);
void EngineReply(std::string_view input);
void SocketAddress(std::string_view input);
void LockFile(std::string_view input);
void GitState(std::string_view input);
void GitManifest(std::string_view input);

}  // namespace cordon::fuzz
