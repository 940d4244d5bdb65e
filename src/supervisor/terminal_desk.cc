#include "terminal_desk.h"

#include <chrono>
#include <utility>

namespace cordon::supervisor {
namespace {

constexpr Duration kLookInterval{100};
constexpr const char* kTerminalControl = "terminal";

}  // namespace

TerminalDesk::TerminalDesk(Parts parts)
    : parts_(std::move(parts)),
      pilot_(parts_.harness, std::chrono::steady_clock::now()),
      timer_(parts_.io) {
  parts_.terminal.Start();
  LookSoon();
}

void TerminalDesk::Hear(const harness::HookEvent& event, std::string_view payload) {
  pilot_.Hear(event, payload, std::chrono::steady_clock::now());
}

void TerminalDesk::Close() {
  closed_ = true;
  timer_.cancel();
}

harness::Report TerminalDesk::Finish(sandbox::Exit& exit) {
  Close();
  parts_.terminal.Finish();
  if (!report_) return pilot_.LastWord(parts_.terminal.Text(), exit.code);
  exit.code = 0;
  return *report_;
}

void TerminalDesk::LookSoon() {
  timer_.expires_after(kLookInterval);
  timer_.async_wait([this](boost::system::error_code cancelled) {
    if (!cancelled && !closed_) Look();
  });
}

void TerminalDesk::Look() {
  const auto now = std::chrono::steady_clock::now();
  if (!parts_.asks.empty()) pilot_.Resume(now);
  harness::Intention intention = pilot_.Look(parts_.terminal.Text(), now);
  if (auto* prompt = std::get_if<harness::ScreenPrompt>(&intention)) {
    Decide(std::move(*prompt));
  } else if (auto* report = std::get_if<harness::Report>(&intention)) {
    report_ = std::move(*report);
    parts_.note({kTerminalControl, "the harness has done all that it will, and is told to end"});
    parts_.concluded();
  } else {
    LookSoon();
  }
}

void TerminalDesk::Decide(harness::ScreenPrompt prompt) {
  std::optional<policy::Opinion> doubt;
  if (!prompt.doubt.empty()) {
    doubt = {.verdict = Verdict::kAsk,
             .layer = policy::Layer::kSupervisor,
             .rule = kTerminalControl,
             .reason = prompt.doubt};
  }
  const std::string shown(StringMember(prompt.call.input, "screen"));
  parts_.arbiter.DecideOnScreen(
      std::move(prompt.call), {std::move(prompt.screen), prompt.key, prompt.attempt},
      std::move(doubt),
      [this, key = prompt.key,
       why = prompt.doubt.empty() ? "" : prompt.doubt + "; the screen ends with: " + shown](
          const Ruling& ruling) {
        if (!closed_) Act(ruling, key, why);
      });
}

// A harness whose prompt is refused waits for a person's next words, so the run cannot go on.
void TerminalDesk::Act(const Ruling& ruling, const std::string& key, const std::string& doubt) {
  if (!ruling.allowed) {
    parts_.stop(
        {.code = journal::CauseCode::kPolicyStop,
         .control = kTerminalControl,
         .seq = ruling.seq == 0 ? std::nullopt : std::optional(ruling.seq),
         .detail = doubt.empty() ? "a prompt was refused: " + ruling.opinion.reason : doubt});
    return;
  }
  if (!key.empty()) {
    const Status typed = pilot_.StillShows(parts_.terminal.Text())
                             ? parts_.terminal.Type(key)
                             : Fail("its prompt had left the screen");
    if (!typed) {
      parts_.note({kTerminalControl, fmt::format("the key of record {} was not typed: {}",
                                                 ruling.seq, typed.error().message)});
    }
  }
  pilot_.Resume(std::chrono::steady_clock::now());
  LookSoon();
}

}  // namespace cordon::supervisor
