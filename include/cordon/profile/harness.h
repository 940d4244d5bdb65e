#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/json.h"
#include "cordon/base/names.h"
#include "cordon/profile/vocabulary.h"

// The [harness] table: everything that Cordon knows about a harness. docs/harnesses.md describes
// the three small notations used here: {{placeholders}}, selectors and patterns.
namespace cordon::profile {

enum class Permissions { kBypass, kAutoAccept, kNative };
constexpr auto NamesOf(Permissions) {
  return Names("bypass", "auto-accept", "native");
}

// Alternatives, of which the first that selects anything counts.
using Selectors = std::vector<std::string>;

// Starting the harness.

enum class FileFormat { kText, kJson, kToml };
constexpr auto NamesOf(FileFormat) {
  return Names("text", "json", "toml");
}

struct HarnessFile {
  FileFormat format = FileFormat::kText;
  Json content;
  bool writable = false;
};

// A part of a launch. The parts that apply are added up.
struct Recipe {
  std::vector<std::string> arguments;
  Environment env;
  std::map<std::string, HarnessFile> files;
};

struct McpServer {
  std::string command;  // empty when it has a URL
  std::vector<std::string> args;
  Environment env;
  std::string url;
};

// Files of the repository that the harness is shown by links, since it loads none by itself.
struct RepositoryLinks {
  // Looked for in each directory from the worktree's root down to where the worker starts.
  std::vector<std::string> find;
  // Looked for in a directory where `find` has nothing.
  std::vector<std::string> otherwise;
  // Bytes of matches to take from directories below that one, nearest first.
  std::uint64_t below = 0;
  std::string link;
};

struct HarnessVersion {
  std::string minimum;
  std::string package;                 // its name on npm
  std::vector<std::string> arguments;  // that make the program print it
};

// Its hook protocol.

enum class HookMeaning { kStart, kCall, kPrompt, kResult, kFailure, kNothing };
constexpr auto NamesOf(HookMeaning) {
  return Names("start", "call", "prompt", "result", "failure", "nothing");
}

struct HookEventRule {
  Json when;
  HookMeaning is = HookMeaning::kNothing;
};

struct HookFields {
  Selectors session = {"session_id"};
  Selectors tool = {"tool_name"};
  Selectors input = {"tool_input"};
  Selectors output = {"tool_response"};
  Selectors call_id = {"tool_use_id"};
  Selectors agent = {"agent_id"};
  Selectors cwd = {"cwd"};
};

struct ReplyForm {
  int exit = 0;
  Json json;  // for standard output; null prints nothing
  std::string error;
};

struct HookReplies {
  ReplyForm allow;
  ReplyForm deny = {.exit = 2, .error = "{{reason}}"};
  std::optional<ReplyForm> rewrite;
  // To a permission prompt.
  ReplyForm accept;
  ReplyForm refuse = deny;
  // To an event that gets no verdict.
  ReplyForm acknowledge;
};

// Each selector points into the tool's input. It must select text, unless it ends with "?".
struct Tool {
  Action action = Action::kOther;
  std::vector<std::string> command;
  std::vector<std::string> read;
  std::vector<std::string> write;
  std::vector<std::string> remove;
  std::vector<std::string> patch;
  std::vector<std::string> url;
  // Where the tool works, if not where the harness does.
  std::vector<std::string> cwd;
};

struct HookProtocol {
  std::vector<HookEventRule> events;  // the first match counts
  HookFields fields;
  HookReplies replies;
  std::map<std::string, Tool, std::less<>> tools;  // by name or wildcard
  // Whether call ids are the model's own.
  bool model_call_ids = false;
};

// Reading its output. Every rule is tried on every line.
struct OutputRule {
  // The parts of the line that the rule is about. By default, the line itself.
  std::string each;
  Json when;
  Selectors answer;
  Selectors answer_part;
  Selectors error;
  std::optional<bool> finished;
  // A call that the model proposed, and whether the harness has refused it by itself. One line may
  // describe the call and a later one, with the same id, its refusal.
  Selectors call_id;
  Selectors tool;
  Selectors input;
  bool refused = false;
};

struct Terminal;

struct Harness {
  std::string name;  // empty in a profile with no harness, such as `exec`
  std::string model;
  Permissions permissions = Permissions::kBypass;
  std::map<std::string, McpServer> mcp_servers;
  std::vector<std::string> skills;

  std::string program;
  HarnessVersion version;
  std::string input;
  Recipe always;
  Recipe headless;
  std::shared_ptr<const Terminal> terminal;  // none when it runs headless
  std::map<Permissions, Recipe> modes;
  std::optional<Recipe> with_model;
  std::optional<Recipe> with_mcp_command;
  std::optional<Recipe> with_mcp_url;
  std::optional<Recipe> with_resume;
  // Wildcards for the files in the private home that a later run needs in order to resume.
  std::vector<std::string> conversation;
  // The variable that holds the key of a harness whose model traffic cannot pass the gateway.
  std::string key_inside;
  // What an operator may add after `--`: flags, and options with wildcards for their values.
  std::vector<std::string> flags;
  std::map<std::string, std::vector<std::string>, std::less<>> options;

  // The harness's directory in a home, the variable that moves it, and what of the user's to show.
  std::string directory;
  std::string directory_variable;
  std::vector<std::string> share;
  std::string skills_directory;
  std::vector<RepositoryLinks> repository;
  // What the harness would obey in any directory from the worktree's root down to where it starts.
  std::vector<std::string> mask;

  HookProtocol hook;
  std::vector<OutputRule> output;
};

// The hook protocol of a shipped harness, read without the rest of its profile.
Result<HookProtocol> ShippedHookProtocol(std::string_view name);

}  // namespace cordon::profile
