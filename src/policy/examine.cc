#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "cordon/base/text.h"
#include "cordon/policy/event.h"
#include "url.h"

namespace cordon::policy {
namespace {

// Each path costs system calls on the supervisor's event loop, and a place in the record.
constexpr std::size_t kMaxEventPaths = 200'000;
// Past this the record could be too large to write, and the call's denial would leave none.
constexpr std::size_t kMaxEventWords = 1'000'000;

class Examiner {
 public:
  Examiner(Event& event, const paths::Context& context) : event_(&event), context_(context) {}

  void AddLine(std::string_view line) {
    Result<shell::Analysis> analysis = shell::Analyze(line);
    if (!analysis) {
      event_->fault = std::move(analysis.error().message);
      return;
    }
    words_ += analysis->unknowns.size();
    for (const shell::Command& command : analysis->commands) {
      // As the record holds it: a list, and for a dynamic command an object of two members.
      words_ += command.words.size() + (command.certain ? 4 : 1);
    }
    if (words_ > kMaxEventWords) {
      event_->fault = fmt::format("its commands come to more than {} words", kMaxEventWords);
      return;
    }
    std::ranges::move(analysis->commands, std::back_inserter(event_->commands));
    std::ranges::move(analysis->unknowns, std::back_inserter(event_->unknowns));
    for (const shell::Target& target : analysis->targets) AddTarget(target);
  }

  void AddTarget(const shell::Target& target) {
    if (!event_->fault.empty() || !IsReached(target)) return;
    if (!seen_.emplace(target.path, target.use, target.pattern).second) return;
    if (!target.pattern) {
      AddPath(target.path, target.use);
      return;
    }
    const auto spellings = paths::Expand(target.path, context_);
    if (!spellings) {
      event_->unknowns.push_back(spellings.error().message);
      return;
    }
    for (const std::string& spelling : *spellings) AddPath(spelling, target.use);
  }

  void AddUrl(std::string_view url) {
    if (std::optional<std::string> host = HostOfUrl(url)) {
      event_->hosts.push_back(std::move(*host));
    } else {
      event_->unknowns.push_back(fmt::format("the host of {}", Abbreviate(url, 200)));
    }
  }

 private:
  // `cd build; make > ../log` leaves the worktree only if there is no `build`, and an earlier
  // command may yet make it.
  bool IsReached(const shell::Target& target) {
    if (target.if_missing.empty()) return true;
    if (paths::IsDirectory(target.if_missing, context_)) return false;
    if (Normalize(target.path, context_).relative) return true;
    event_->unknowns.push_back(fmt::format("where {} is if {} cannot be entered",
                                           Abbreviate(target.path, 80),
                                           Abbreviate(target.if_missing, 80)));
    return false;
  }

  void AddPath(const std::string& spelling, shell::Use use) {
    if (event_->paths.size() == kMaxEventPaths) {
      event_->fault = fmt::format("it names more than {} paths", kMaxEventPaths);
      return;
    }
    const auto last =
        use == shell::Use::kRemove ? paths::LastLink::kKeep : paths::LastLink::kFollow;
    PathFact fact{.spelling = spelling, .use = use, .normal = Normalize(spelling, context_, last)};
    paths::Context without_links = context_;
    without_links.view = nullptr;
    const auto named = Normalize(spelling, without_links, last).relative;
    if (named && named != fact.normal.relative) fact.alias = *named;
    event_->paths.push_back(std::move(fact));
  }

  Event* event_;
  paths::Context context_;
  std::set<std::tuple<std::string, shell::Use, bool>> seen_;
  std::size_t words_ = 0;
};

}  // namespace

Event Examine(Call call, const Scope& scope, const paths::View* view) {
  Event event{.kind = call.kind,
              .harness = std::move(call.harness),
              .tool = std::move(call.tool),
              .known_tool = call.known_tool,
              .action = call.action,
              .input = std::move(call.input),
              .call_id = std::move(call.call_id),
              .agent = std::move(call.agent),
              .fault = std::move(call.fault)};
  paths::Context context{scope.flavor, scope.root, call.cwd, scope.home, view};
  paths::Normal directory;
  if (!call.directory.empty()) {
    directory = Normalize(call.directory, context);
    if (!directory.problem.empty()) event.fault = "its directory is unsafe: " + directory.problem;
    context.cwd = directory.path;
  }
  Examiner examiner(event, context);
  for (const shell::Target& target : call.targets) examiner.AddTarget(target);
  for (const std::string& line : call.command_lines) examiner.AddLine(line);
  for (const std::string& url : call.urls) examiner.AddUrl(url);
  return event;
}

}  // namespace cordon::policy
