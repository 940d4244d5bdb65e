#include "resume.h"

#include <utility>

#include "cordon/base/json_members.h"
#include "cordon/base/sha256.h"
#include "cordon/base/text.h"
#include "cordon/harness/conversation.h"
#include "cordon/journal/reader.h"
#include "cordon/journal/verify.h"

namespace cordon::supervisor {
namespace {

struct ParentRecords {
  Json started;
  Json conversation;
  Json ended;
};

Result<ParentRecords> ReadParent(const journal::Run& run, const journal::StateDirectory& state) {
  const journal::Verification verified = CORDON_TRY(journal::VerifyOwn(run, state));
  if (verified.integrity == journal::Integrity::kInProgress) return Fail("it has not ended");
  if (verified.integrity == journal::Integrity::kFailed) return Fail("{}", verified.message);
  ParentRecords records;
  CORDON_TRY(journal::ForEachRecord(run.journal(), [&](const Json& record) -> Status {
    const std::string_view type = StringMember(record, "type");
    if (type == "run_started") records.started = record;
    if (type == "conversation") records.conversation = record;
    if (type == "run_ended") records.ended = record;
    return {};
  }));
  return records;
}

Status CheckFollows(const Json& conversation, const RunRequest& request,
                    const profile::Harness& harness) {
  if (conversation.is_null()) return Fail("it kept no conversation");
  if (const std::string_view error = StringMember(conversation, "error"); !error.empty()) {
    return Fail("its conversation could not be kept: {}", error);
  }
  if (const std::string_view name = StringMember(conversation, "harness"); name != harness.name) {
    return Fail("its conversation is with {}, not {}", name, harness.name);
  }
  // Harnesses file a conversation under its directory, whose paths are all through it.
  if (const Path directory = StringMember(conversation, "directory");
      directory != request.directory) {
    return Fail("its conversation belongs to another directory: add `-C {}`",
                ShellQuote(directory.native()));
  }
  return {};
}

Result<Resumption> TakeOver(const journal::Run& run, const RunRequest& request,
                            const journal::StateDirectory& state, const Path& home,
                            profile::Profile& profile) {
  const ParentRecords parent = CORDON_TRY(ReadParent(run, state));
  CORDON_TRY(CheckFollows(parent.conversation, request, profile.harness));
  const double spent = NumberOf(parent.ended, "spend_usd") +
                       NumberOf(Member(parent.started, "resumed_from"), "spend_usd");
  if (std::optional<double>& cap = profile.limits.spend_usd) {
    if (spent >= *cap) {
      return Fail("it has spent ${:.4g} of a cap of ${:g}: raise that with --spend", spent, *cap);
    }
    *cap -= spent;
  }
  const std::string packed =
      CORDON_TRY(ReadFile(ConversationFile(run), harness::kMaxConversationBytes));
  if (Sha256Hex(packed) != StringMember(parent.conversation, "sha256")) {
    return Fail("{} has changed since the run ended", ConversationFile(run));
  }
  std::vector<harness::GeneratedFile> files =
      CORDON_TRY(harness::UnpackConversation(profile.harness, packed, home));
  return Resumption{{run.id, Member(parent.conversation, "state"), spent},
                    TextOf(parent.conversation, "session"),
                    std::move(files)};
}

}  // namespace

Path ConversationFile(const journal::Run& run) {
  return run.directory / "conversation";
}

Result<std::optional<Resumption>> PlanResumption(const RunRequest& request,
                                                 const journal::StateDirectory& state,
                                                 const Path& home, profile::Profile& profile) {
  const auto* task = std::get_if<HarnessTask>(&request.task);
  if (task == nullptr || !task->resume) return std::nullopt;
  if (!profile.harness.with_resume) {
    return Fail("{} cannot resume a conversation: leave out --resume", profile.harness.name);
  }
  const journal::Run run = CORDON_TRY(state.Find(*task->resume));
  Result<Resumption> resumption = TakeOver(run, request, state, home, profile);
  if (!resumption) return Fail("cannot resume run {}: {}", run.id, resumption.error().message);
  return std::move(*resumption);
}

// A transcript holds the very requests and replies that `record = false` keeps off the disk.
bool ConversationSaver::IsWanted(const RunPlan& plan) {
  return plan.launch && plan.profile.harness.with_resume && plan.profile.gateway.record;
}

Result<ConversationSaver> ConversationSaver::Open(const RunPlan& plan, int root) {
  Fd home = CORDON_TRY(OpenBeneath(root, plan.sandbox.home.relative_path(), O_PATH | O_DIRECTORY));
  Fd file = CORDON_TRY(cordon::Open(ConversationFile(plan.run), O_WRONLY | O_CREAT | O_EXCL, 0600));
  return ConversationSaver(plan, std::move(home), std::move(file));
}

Path ConversationSaver::readable() const {
  return fmt::format("/proc/self/fd/{}", home_.get());
}

Result<std::string> ConversationSaver::Write() const {
  const std::string packed =
      CORDON_TRY(harness::PackConversation(plan_->profile.harness, home_.get()));
  CORDON_TRY(WriteAll(file_.get(), packed));
  return Sha256Hex(packed);
}

journal::Record ConversationSaver::Save(std::string_view session,
                                        const policy::State& state) const {
  const Result<std::string> digest = Write();
  return {"conversation",
          {{"harness", plan_->profile.harness.name},
           // A harness that names no sessions resumes its latest.
           {"session", harness::IsSessionName(session) ? session : "unnamed"},
           {"directory", plan_->request.directory.native()},
           {"state", state},
           {"sha256", digest.value_or("")},
           {"error", digest ? "" : digest.error().message}}};
}

}  // namespace cordon::supervisor
