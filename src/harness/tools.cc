#include "tools.h"

#include <algorithm>

#include <fmt/format.h>

#include "patch.h"
#include "readings.h"
#include "select.h"

namespace cordon::harness {
namespace {

Result<std::vector<std::string>> TextsAt(const Json& input,
                                         const std::vector<std::string>& selectors) {
  std::vector<std::string> texts;
  for (std::string_view selector : selectors) {
    const bool optional = selector.ends_with('?');
    if (optional) selector.remove_suffix(1);
    const std::vector<const Json*> found = SelectAll(input, selector);
    if (found.empty() && !optional) return Fail("the tool's input has no `{}`", selector);
    for (const Json* value : found) {
      if (!value->is_string()) return Fail("`{}` in the tool's input is not text", selector);
      texts.push_back(value->get<std::string>());
    }
  }
  return texts;
}

// A path's selector may end with "|lenient", or with "|absolute", which says that too.
struct PathSelector {
  explicit PathSelector(const std::string& text)
      : absolute(text.ends_with("|absolute")),
        lenient(absolute || text.ends_with("|lenient")),
        plain(lenient ? text.substr(0, text.rfind('|')) : text) {}

  bool absolute;
  bool lenient;
  std::string plain;
};

Status AddPaths(const PathSelector& selector, shell::Use use, policy::Call& call) {
  std::vector<std::string> paths = CORDON_TRY(TextsAt(call.input, {selector.plain}));
  for (std::string& path : paths) {
    if (selector.absolute && !path.starts_with('/') && !path.substr(0, 3).ends_with(":\\")) {
      return Fail("this tool guesses at a relative path, so give `{}` in full", selector.plain);
    }
    if (!selector.lenient) {
      call.targets.push_back({.path = std::move(path), .use = use});
      continue;
    }
    const std::vector<std::string> spellings = CORDON_TRY(LenientSpellings(std::move(path)));
    for (const std::string& spelling : spellings) AddReadings(spelling, use, call.targets);
  }
  return {};
}

Status SetDirectory(const PathSelector& selector, policy::Call& call) {
  const std::vector<std::string> directories = CORDON_TRY(TextsAt(call.input, {selector.plain}));
  if (directories.empty() || !call.directory.empty()) return {};
  call.directory = directories.front();
  if (!selector.lenient) return {};
  const std::vector<std::string> spellings = CORDON_TRY(LenientSpellings(call.directory));
  if (spellings.size() > 1) return Fail("its directory can be read in two ways: use `cd` instead");
  if (call.directory.starts_with('~')) call.directory.insert(0, "./");
  return {};
}

Status AddFacts(const profile::Tool& tool, policy::Call& call) {
  call.command_lines = CORDON_TRY(TextsAt(call.input, tool.command));
  call.urls = CORDON_TRY(TextsAt(call.input, tool.url));
  for (const std::string& cwd : tool.cwd) CORDON_TRY(SetDirectory(PathSelector(cwd), call));
  for (const auto& [selectors, use] : {std::pair{&tool.read, shell::Use::kRead},
                                       {&tool.write, shell::Use::kWrite},
                                       {&tool.remove, shell::Use::kRemove}}) {
    for (const std::string& selector : *selectors) {
      CORDON_TRY(AddPaths(PathSelector(selector), use, call));
    }
  }
  const std::vector<std::string> patches = CORDON_TRY(TextsAt(call.input, tool.patch));
  for (const std::string& patch : patches) {
    const std::vector<shell::Target> targets = PatchTargets(patch);
    if (targets.empty()) return Fail("the patch names no file");
    call.targets.insert(call.targets.end(), targets.begin(), targets.end());
  }
  return {};
}

}  // namespace

const profile::Tool* FindTool(const profile::HookProtocol& protocol, const std::string& name) {
  if (const auto exact = protocol.tools.find(name); exact != protocol.tools.end()) {
    return &exact->second;
  }
  // Backwards, so that "mcp__files__*" is tried before "mcp__*".
  const auto found =
      std::find_if(protocol.tools.rbegin(), protocol.tools.rend(),
                   [&](const auto& one) { return MatchesWildcard(one.first, name); });
  return found == protocol.tools.rend() ? nullptr : &found->second;
}

policy::Call Describe(const profile::HookProtocol& protocol, policy::Call call) {
  const profile::Tool* tool = FindTool(protocol, call.tool);
  call.known_tool = tool != nullptr;
  if (tool == nullptr) return call;
  call.action = tool->action;
  if (const Status described = AddFacts(*tool, call); !described) {
    call.fault = described.error().message;
  }
  return call;
}

}  // namespace cordon::harness
