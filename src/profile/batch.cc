#include "cordon/profile/batch.h"

#include <algorithm>
#include <array>
#include <map>
#include <system_error>
#include <utility>

#include "cordon/base/sha256.h"
#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "profile_path.h"
#include "table.h"

namespace cordon::profile {
namespace {

constexpr std::size_t kMaxBatchBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxPromptBytes = std::size_t{8} << 20;
// Every task can name the same large file.
constexpr std::size_t kMaxBatchPromptBytes = std::size_t{256} << 20;
constexpr std::size_t kMaxTasks = 10'000;
constexpr std::size_t kMaxTaskName = 100;

bool IsAlphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

void ReadTaskProfiles(Table& table, const Path& directory, BatchTask& task) {
  if (const std::optional<Value> profiles = table.Find("profile")) {
    for (const Value& item : profiles->OneOrMore()) {
      const std::string name = item.Pattern();
      const bool relative = IsProfilePath(name) && !name.starts_with("~/");
      task.selection.names.push_back(relative ? (directory / name).native() : name);
    }
  }
}

// The profile's own readers check these again. Here a mistake still has its line.
void ReadTaskOverrides(Table& table, Json& overrides) {
  overrides = Json::object();
  if (const auto model = table.Find("model")) overrides["harness"]["model"] = model->Pattern();
  if (std::vector<std::string> hosts; table.Read("allow", hosts)) {
    overrides["network"]["allow"] = hosts;
  }
  if (const auto time = table.Find("time")) {
    Duration checked{};
    time->To(checked);
    overrides["limits"]["time"] = time->json();
  }
  if (double spend = 0; table.Read("spend_usd", spend)) overrides["limits"]["spend_usd"] = spend;
}

void ReadTaskWork(Table& table, const Path& directory, BatchTask& task) {
  const bool prompted = table.Read("prompt", task.prompt);
  const std::optional<Value> file = table.Find("prompt_file");
  if (file) file->Take(ReadFile(directory / file->Text(), kMaxPromptBytes), task.prompt);
  const bool commanded = table.Read("command", task.command);

  if (std::ranges::count(std::array{prompted, file.has_value(), commanded}, true) != 1) {
    table.Reject("needs exactly one of `prompt`, `prompt_file` and `command`");
  } else if (commanded) {
    if (task.command.empty() || task.command.front().empty()) table.Reject("has an empty command");
    if (task.selection.names.empty()) task.selection.names = {"exec"};
  } else if (Trim(task.prompt).empty()) {
    table.Reject("has an empty prompt");
  } else if (task.prompt.find('\0') != std::string::npos) {
    table.Reject("has a prompt file that is not text in UTF-8");
  } else if (task.selection.names.empty()) {
    table.Reject(R"(needs a harness for its prompt, as in `profile = "claude"`)");
  }
}

void ReadTasks(Table& top, const Path& directory, std::vector<BatchTask>& tasks) {
  const std::vector<Value> items = top.Items("task");
  if (items.empty()) top.Reject("has no [[task]]");
  if (items.size() > kMaxTasks) {
    items[kMaxTasks].Reject(fmt::format("is one more than the limit of {}", kMaxTasks));
    return;
  }
  std::map<std::string, std::string> places;
  std::size_t prompt_bytes = 0;
  for (const Value& item : items) {
    item.AsTable([&](Table& table) {
      BatchTask& task = tasks.emplace_back(BatchTask{.place = table.Place()});
      table.Require("name", task.name);
      if (const std::optional<Value> name = table.Find("name")) {
        const auto [first, unique] = places.emplace(task.name, task.place);
        if (const Status valid = CheckTaskName(task.name); !valid) {
          name->Reject("is not valid: " + valid.error().message);
        } else if (!unique) {
          name->Reject(fmt::format(R"(repeats "{}", of the task at {})", task.name, first->second));
        }
      }
      ReadTaskProfiles(table, directory, task);
      ReadTaskOverrides(table, task.selection.overrides);
      ReadTaskWork(table, directory, task);
      prompt_bytes += task.prompt.size();
    });
    if (prompt_bytes > kMaxBatchPromptBytes) {
      item.Reject(fmt::format("takes the prompts past {} in all; split the batch",
                              FormatSize(kMaxBatchPromptBytes)));
      return;
    }
  }
}

}  // namespace

Result<Batch> LoadBatch(const Path& file) {
  const std::string text = CORDON_TRY(ReadFile(file, kMaxBatchBytes));
  Document document = CORDON_TRY(ParseToml(text, file.native()));
  // A pipe, as from the shell's <(...), has no canonical path and no directory.
  std::error_code piped;
  const Path canonical = std::filesystem::canonical(file, piped);
  const Path directory = piped ? std::filesystem::current_path() : canonical.parent_path();

  Batch batch{.source = {.path = piped ? file : canonical, .sha256 = Sha256Hex(text)}};
  Reading reading{.document = "the batch"};
  Value(document.value, document.origin, "", reading).AsTable([&](Table& top) {
    top.Read("spend_usd", batch.spend_usd);
    ReadTasks(top, directory, batch.tasks);
  });
  if (reading.error) return Failure(*reading.error);
  return batch;
}

Status CheckTaskName(std::string_view name) {
  const auto allowed = [](char c) { return IsAlphanumeric(c) || c == '-' || c == '_' || c == '.'; };
  if (!name.empty() && name.size() <= kMaxTaskName && IsAlphanumeric(name.front()) &&
      std::ranges::all_of(name, allowed) && name.find("..") == std::string_view::npos &&
      !name.ends_with('.') && !name.ends_with(".lock")) {
    return {};
  }
  return Fail(
      R"("{}" cannot end a branch's name: use up to {} ASCII letters and digits, with "-", )"
      R"("_" or "." between them)",
      Abbreviate(name, kMaxTaskName), kMaxTaskName);
}

std::string BranchOfTask(std::string_view name) {
  return fmt::format("cordon/{}", name);
}

}  // namespace cordon::profile
