#include "cordon/harness/pilot.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "cordon/profile/terminal.h"
#include "select.h"
#include "terminal/open_calls.h"

namespace cordon::harness {
namespace {

// A second key that a slow harness has not yet read would be left over for whatever comes next.
constexpr int kSettlesBetweenKeys = 10;
// More than something that blinks has, and fewer than a spinner.
constexpr std::size_t kScreensRemembered = 4;
constexpr std::size_t kRecordedScreenBytes = 8192;
constexpr std::size_t kQuotedScreenBytes = 400;

// As many of the last lines as fit, and at least one.
std::string_view LastLines(std::string_view screen, std::size_t bytes) {
  while (screen.size() > bytes) {
    const std::size_t next = screen.find('\n') + 1;
    if (next == 0 || next == screen.size()) break;
    screen.remove_prefix(next);
  }
  return screen;
}

std::string Quotation(std::string_view screen) {
  std::string lines;
  for (const std::string_view line : Split(screen, '\n')) lines += Unboxed(line) + '\n';
  return Unboxed(LastLines(lines, kQuotedScreenBytes));
}

template <typename Described>
std::vector<std::pair<const Described*, ScreenPattern>> WithPatterns(
    const std::vector<Described>& list) {
  std::vector<std::pair<const Described*, ScreenPattern>> patterns;
  for (const Described& one : list) {
    if (!one.screen.empty()) patterns.emplace_back(&one, ScreenPattern(one.screen));
  }
  return patterns;
}

}  // namespace

class Pilot::State {
 public:
  State(const profile::Harness& harness, Instant now)
      : harness_(harness),
        terminal_(*harness.terminal),
        prompts_(WithPatterns(terminal_.prompts)),
        failures_(WithPatterns(terminal_.endings)),
        calls_(std::ranges::count(harness.hook.events, profile::HookMeaning::kPrompt,
                                  &profile::HookEventRule::is) > 0),
        news_at_(now) {}

  void Hear(const HookEvent& event, std::string_view payload, Instant now) {
    if (const auto* call = std::get_if<policy::Call>(&event.what)) {
      if (call->kind == Kind::kPermissionPrompt) calls_.Announce(*call);
      return;
    }
    if (std::holds_alternative<SessionStart>(event.what) && !session_) session_ = event.session;
    const Json fields = ParseJson(payload).value_or(Json());
    if (const auto* result = std::get_if<policy::ToolResult>(&event.what)) {
      calls_.End(*result, SelectFirst(fields, harness_.hook.fields.input));
    } else if (event.session == session_) {
      // Not another session's: a tool may run the same harness, with the same hooks.
      NoteEnding(fields, now);
    }
  }

  void Allow(policy::Call call) {
    at_work_ = true;
    ending_.reset();
    calls_.Add(std::move(call));
  }

  Intention Look(std::string_view screen, Instant now) {
    Watch(screen, now);
    const auto still_for = now - news_at_;
    if (still_for >= terminal_.settle) {
      if (std::optional<Report> failure = FailureOn(screen)) return *failure;
    }
    // A harness may wake itself for another turn just after it has ended one.
    if (ending_ && !shown_ &&
        (now - std::max(ended_at_, news_at_) >= terminal_.settle ||
         now - ended_at_ >= terminal_.patience)) {
      return *ending_;
    }
    if (const policy::Call* question = calls_.AnyOf(terminal_.questions)) {
      if (still_for < std::min(terminal_.patience, kSettlesBetweenKeys * terminal_.settle)) {
        return {};
      }
      return Doubt(screen, fmt::format("{} is a question for a person", question->tool));
    }
    if (shown_) return ConsiderPrompt(now);
    if (still_for < terminal_.patience) return {};
    return Doubt(screen, fmt::format("the screen has shown nothing new for {}",
                                     FormatDuration(terminal_.patience)));
  }

  bool StillShows(std::string_view screen) const {
    const std::optional<Shown> found = PromptOn(screen);
    return shown_ && found && found->sighting == shown_->sighting &&
           calls_.AnyOf(terminal_.questions) == nullptr;
  }

  void Resume(Instant now) {
    news_at_ = now;
    shown_at_ = now;
    if (typed_) typed_->seen_at = now;
  }

  Report LastWord(std::string_view screen, int exit_code) const {
    if (std::optional<Report> failure = FailureOn(screen)) return *failure;
    if (ending_ && (!ending_->finished || exit_code == 0)) return *ending_;
    return {.error = fmt::format("the harness ended with status {} before it had finished: {}",
                                 exit_code, Quotation(screen))};
  }

 private:
  struct Shown {
    const profile::TerminalPrompt* prompt;
    Sighting sighting;
  };

  // The latest key, until its prompt has gone for good.
  struct Typed {
    Sighting sighting;
    std::uint64_t call = 0;
    Instant seen_at;
  };

  void NoteEnding(const Json& payload, Instant now) {
    const auto ending = std::ranges::find_if(terminal_.endings, [&](const auto& one) {
      return one.screen.empty() && MatchesPattern(one.when, payload);
    });
    if (ending == terminal_.endings.end()) return;
    ending_.reset();
    if (!SelectFirst(payload, ending->unless).is_null()) return;
    ending_ = {.finished = ending->error.empty(),
               .answer = SelectText(payload, ending->answer),
               .error = SelectText(payload, ending->error)};
    ended_at_ = now;
  }

  std::optional<Report> FailureOn(std::string_view screen) const {
    for (const auto& [ending, pattern] : failures_) {
      if (const std::optional<Sighting> found = pattern.Find(screen)) {
        return Report{.error = Unboxed(found->error.value_or(found->text))};
      }
    }
    return std::nullopt;
  }

  std::optional<Shown> PromptOn(std::string_view screen) const {
    for (const auto& [prompt, pattern] : prompts_) {
      if (std::optional<Sighting> found = pattern.Find(screen)) return Shown{prompt, *found};
    }
    return std::nullopt;
  }

  void Watch(std::string_view screen, Instant now) {
    if (std::ranges::find(screens_, screen) == screens_.end()) {
      news_at_ = now;
      screens_.emplace_back(screen);
      if (screens_.size() > kScreensRemembered) screens_.pop_front();
    }
    std::optional<Shown> found = PromptOn(screen);
    if (found && (!shown_ || shown_->sighting != found->sighting)) shown_at_ = now;
    shown_ = std::move(found);
    if (!typed_) return;
    if (shown_ && shown_->sighting == typed_->sighting) {
      typed_->seen_at = now;
    } else if (now - typed_->seen_at >= terminal_.settle) {
      // The call is running, and could print its own prompt again.
      calls_.Drop(typed_->call);
      typed_.reset();
    }
  }

  Intention ConsiderPrompt(Instant now) {
    const auto waited = now - shown_at_;
    const bool again = typed_ && typed_->sighting == shown_->sighting;
    if (waited < terminal_.settle * (again ? kSettlesBetweenKeys : 1)) return {};

    const profile::TerminalPrompt& prompt = *shown_->prompt;
    const std::string& text = shown_->sighting.text;
    // Once a tool has run, what looks like a dialog could be its output.
    if (!prompt.dialog.empty() && !at_work_) {
      return Attempt(AboutScreen(prompt.dialog, text), dialog_attempts_[&prompt], 0, now);
    }
    const std::vector<OpenCalls::Entry*> behind = calls_.Behind(shown_->sighting, prompt.tools);
    if (behind.size() == 1) {
      return Attempt(behind[0]->call, behind[0]->attempts, behind[0]->number, now);
    }
    if (waited < terminal_.patience) return {};
    return Doubt(text, behind.empty() ? "a prompt belongs to no call that the policy has allowed"
                                      : "a prompt could belong to any of several calls");
  }

  ScreenPrompt Attempt(policy::Call call, int& attempts, std::uint64_t number, Instant now) {
    const std::string& text = shown_->sighting.text;
    if (attempts == kMaxAttempts) {
      return Doubt(text, fmt::format("a prompt is still there after {} keys", attempts));
    }
    typed_ = {shown_->sighting, number, now};
    call.kind = Kind::kPermissionPrompt;
    return {.call = std::move(call),
            .screen = std::string(LastLines(text, kRecordedScreenBytes)),
            .key = shown_->prompt->key,
            .attempt = ++attempts};
  }

  ScreenPrompt Doubt(std::string_view text, std::string_view why) const {
    return {.call = AboutScreen("terminal", text),
            .screen = std::string(LastLines(text, kRecordedScreenBytes)),
            .doubt = std::string(why)};
  }

  policy::Call AboutScreen(std::string name, std::string_view text) const {
    return {.kind = Kind::kPermissionPrompt,
            .harness = harness_.name,
            .tool = std::move(name),
            .input = {{"screen", Quotation(text)}}};
  }

  const profile::Harness& harness_;
  const profile::Terminal& terminal_;
  std::vector<std::pair<const profile::TerminalPrompt*, ScreenPattern>> prompts_;
  std::vector<std::pair<const profile::TerminalEnding*, ScreenPattern>> failures_;

  std::optional<std::string> session_;
  bool at_work_ = false;
  OpenCalls calls_;
  std::optional<Report> ending_;
  Instant ended_at_;

  std::deque<std::string> screens_;
  Instant news_at_;
  std::optional<Shown> shown_;
  Instant shown_at_;
  std::optional<Typed> typed_;
  std::map<const profile::TerminalPrompt*, int> dialog_attempts_;
};

Pilot::Pilot(const profile::Harness& harness, Instant now)
    : state_(std::make_unique<State>(harness, now)) {}

Pilot::~Pilot() = default;

void Pilot::Hear(const HookEvent& event, std::string_view payload, Instant now) {
  state_->Hear(event, payload, now);
}

void Pilot::Allow(policy::Call call) {
  state_->Allow(std::move(call));
}

Intention Pilot::Look(std::string_view screen, Instant now) {
  return state_->Look(screen, now);
}

bool Pilot::StillShows(std::string_view screen) const {
  return state_->StillShows(screen);
}

void Pilot::Resume(Instant now) {
  state_->Resume(now);
}

Report Pilot::LastWord(std::string_view screen, int exit_code) const {
  return state_->LastWord(screen, exit_code);
}

}  // namespace cordon::harness
