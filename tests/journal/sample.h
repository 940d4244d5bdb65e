#pragma once

#include <string>
#include <vector>

#include "cordon/base/text.h"
#include "cordon/journal/writer.h"
#include "support/files.h"

// Journals for tests and benchmarks, written by the real Writer.
namespace cordon::journal::sample {

using test::Must;

inline StateDirectory StateAt(const Path& path) {
  return Must(StateDirectory::Locate({{"CORDON_STATE_DIR", path}}));
}

inline policy::Scope Scope() {
  return {.root = "/home/dev/app", .home = "/home/dev", .writable = {"/tmp"}};
}

inline Record Start(const std::string& verb, const std::string& prompt) {
  static const profile::Profile kProfile = Must(profile::Load({.names = {"exec"}}, {}));
  return ToRecord(RunStarted{.verb = verb,
                             .profile = &kProfile,
                             .started_by = {1000, 4211, true},
                             .prompt = prompt,
                             .scope = Scope(),
                             .branch = "work",
                             .commit = std::string(40, 'a'),
                             .harness_version = "2.1.0",
                             .argv = {"claude", "--print"}});
}

inline policy::Event Shell(const std::string& command, const std::string& call_id = "call") {
  return policy::Examine({.harness = "claude",
                          .tool = "Bash",
                          .action = Action::kShell,
                          .input = {{"command", command}},
                          .call_id = call_id,
                          .command_lines = {command}},
                         Scope(), nullptr);
}

inline Decided Allowed(policy::Event event) {
  return {.event = std::move(event),
          .decision = {.deciding = {.verdict = Verdict::kAllow,
                                    .rule = "default",
                                    .reason = "No rule objects."}},
          .allowed = true};
}

inline Decided AutoAccepted(policy::Event event) {
  Decided decided = Allowed(std::move(event));
  decided.accepted_via = AcceptedVia::kBypassFlag;
  return decided;
}

inline Decided Denied(policy::Event event, const std::string& reason = "Releases go through CI.") {
  return {
      .event = std::move(event),
      .decision = {
          .deciding = {.rule = "no-publish",
                       .reason = reason,
                       .source = "ci.toml:12",
                       .remedy = R"([policy] disable = ["no-publish"])"},
          .others = {{.verdict = Verdict::kAllow, .layer = policy::Layer::kEngine, .rule = "opa"}},
          .changes = {{policy::Operation::kIncrement, "attempts", 1}},
          .relied_on = {{"attempts", 0}}}};
}

inline Record ModelRequest(double reserved_usd) {
  Decided decided = Allowed({.kind = Kind::kModelRequest,
                             .tool = "messages",
                             .input = {{"model", "sonnet"}, {"reserved_usd", reserved_usd}}});
  decided.decision.deciding.layer = policy::Layer::kGateway;
  return ToRecord(decided);
}

inline Record ModelTurn(Seq decision, double spend_usd, const Json& more = Json::object()) {
  Json fields = Json::parse(R"({"format": "anthropic", "model": "sonnet", "status": 200,
      "end": "complete", "usage": {"input": 1200, "output": 85, "cache_read": 9000},
      "unmeasured_usd": 0, "priced": true, "notional": false, "duration_ms": 900, "call_ids": []})");
  fields["decision_seq"] = decision;
  fields["spend_usd"] = spend_usd;
  fields.update(more);
  return {"model_turn", fields};
}

inline Ending Completed() {
  return {.outcome = Outcome::kCompleted, .exit_code = 0};
}

// A run in progress, for as long as the object lives.
class Recording {
 public:
  explicit Recording(const StateDirectory& state, std::vector<std::string> secrets = {})
      : live(Must(state.Begin(state.NameRun()))),
        writer(Must(Writer::Create(live.run, std::move(secrets)))),
        state_(state) {}

  Seq Add(const Record& record) { return Must(writer.Append(record)); }
  template <typename Value>
  Seq Add(const Value& value) {
    return Add(ToRecord(value));
  }

  Run Seal(const Ending& ending = Completed()) {
    Must(writer.Seal(ending, state_));
    state_.Retire(live);
    return live.run;
  }

  LiveRun live;
  Writer writer;

 private:
  StateDirectory state_;
};

// A guarded session between two calls.
inline Run GuardSession(const StateDirectory& state, int calls) {
  Run run = state.NameRun();
  Writer first = Must(Writer::Create(run));
  Must(first.Append(Start("guard", "")));
  Must(first.Checkpoint(state));
  for (int i = 0; i < calls; ++i) {
    Writer writer = Must(Writer::Resume(run));
    Must(writer.Append(ToRecord(Allowed(Shell("ls")))));
    Must(writer.Checkpoint(state));
  }
  return run;
}

// The records of FullRun that tests look at.
inline constexpr Seq kTestCall = 6;
inline constexpr Seq kPublishCall = 9;
inline constexpr Seq kAsk = 11;
inline constexpr Seq kConnection = 13;

inline void AddConversation(Recording& run, const std::string& text) {
  const auto message = [&](const std::string& said) { return Dump({{"content", said + text}}); };
  const auto reply = [&](const std::string& said) {
    return Json{{"content", Json::array({{{"type", "text"}, {"text", said + text}}})}};
  };
  const Json first = {{"first_part", 0},
                      {"parts", {R"("sonnet")", message("Fix the parser."), {nullptr, 1}}},
                      {"fields", {{"model", 0}, {"messages", 2}}}};
  const Json second = {{"first_part", 3},
                       {"parts", {message("41 tests passed."), {2, 3}}},
                       {"fields", {{"model", 0}, {"messages", 4}}}};
  run.Add(ModelTurn(run.Add(ModelRequest(1)), 0.25,
                    {{"call_ids", {"a"}}, {"request", first}, {"response", reply("Testing.")}}));
  run.Add(AutoAccepted(Shell("npm test > log.txt" + text, "a")));
  run.Add(Observed{.result = {"Bash", Action::kShell, "a", false, "41 tests passed." + text},
                   .decision_seq = kTestCall});
  const Seq request = run.Add(ModelRequest(1));
  run.Add(Denied(Shell("npm publish" + text, "b"), "Releases go through CI." + text));
  run.Add(ModelTurn(request, 0.5,
                    {{"model", "sonnet" + text},
                     {"call_ids", {"b"}},
                     {"request", second},
                     {"response", reply("Publishing.")}}));
}

// A run with most types of record, and `text` wherever a worker or a repository has a say.
inline Run FullRun(const StateDirectory& state, const std::string& text = "") {
  Recording run(state);
  run.Add(Start("run", "Fix the parser." + text));
  run.Add(Control{"time_limit", ControlState::kAttached, "timer", "30m"});
  run.Add(Control{"landlock", ControlState::kWaived, "Landlock", "not in this kernel"});
  AddConversation(run, text);

  const policy::Opinion ask{.verdict = Verdict::kAsk, .rule = "push", .reason = "It is public."};
  run.Add(Asked{"k3", Shell("git push" + text, "c"), ask, std::chrono::system_clock::now()});
  run.Add(Decided{.event = Shell("git push" + text, "c"),
                  .decision = {.deciding = ask},
                  .allowed = true,
                  .ask = AskAnswer{AskOutcome::kApproved, "k3", Person{1000, 77}, "fine" + text}});
  run.Add(
      Decided{.event = {.kind = Kind::kNetwork, .hosts = {"pkgs.example.com" + text}},
              .decision = {.deciding = {.layer = policy::Layer::kEgress,
                                        .rule = "allow-list",
                                        .reason = "The host is not allowed.",
                                        .remedy = R"([network] allow = ["pkgs.example.com"])"}}});
  run.Add(Record{"repeated", {{"decision_seq", kConnection}, {"count", 4}}});
  run.Add(ModelRequest(2));
  const Seq fired = run.Add(Fired{"time_limit", "the limit of 30m was reached"});
  run.Add(Answered{"The parser is fixed." + text});
  run.Add(Landed{.branch = "work",
                 .commit_before = std::string(40, 'a'),
                 .commit_after = std::string(40, 'b'),
                 .changed_files = {"src/parser.js", "test/parser.js" + text},
                 .kept = {{"refs/cordon/1/before", "c", "uncommitted work",
                           "git stash apply refs/cordon/1/before"}},
                 .set_aside = {{".envrc" + text, "/state/set-aside/.envrc", "a protected file",
                                R"([worktree] unprotect = [".envrc"])"}},
                 .originals = {{".env" + text, true, "/state/originals/.env"}}});
  return run.Seal(
      {Outcome::kStopped, 124, {CauseCode::kTimeLimit, "time_limit", fired, "30m" + text}});
}

inline std::vector<std::string> LinesOf(const Path& journal) {
  const std::string text = test::Get(journal);
  const std::vector<std::string_view> lines = Split(text, '\n');
  return {lines.begin(), lines.end() - 1};
}

inline void PutLines(const Path& path, const std::vector<std::string>& lines) {
  test::Put(path, lines.empty() ? "" : Join(lines, "\n") + "\n");
}

}  // namespace cordon::journal::sample
