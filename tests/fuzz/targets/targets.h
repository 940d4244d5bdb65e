#pragma once

#include <span>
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
// The first line and the rest, for a target that needs two inputs.
std::pair<std::string_view, std::string_view> FirstLine(std::string_view input);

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

}  // namespace cordon::fuzz
