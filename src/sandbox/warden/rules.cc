#include "warden/rules.h"

#include <algorithm>

#include "host/survey.h"
#include "kernel.h"
#include "warden/staging.h"
#include "worker_rules.h"

namespace cordon::sandbox::warden {
namespace {

constexpr rights::Set kRunFile = rights::kRead | rights::kExecute;
constexpr rights::Set kReadTree = kRunFile | rights::kList;

// The outermost bind that holds `path` and is not at it, of those that `counts` accepts.
template <typename Predicate>
const Bind* BindAbove(const Plan& plan, const Path& path, Predicate counts) {
  const Bind* above = nullptr;
  for (const Mount& mount : plan.mounts) {
    const auto* bind = std::get_if<Bind>(&mount.what);
    if (bind != nullptr && counts(*bind) && IsWithin(path, bind->source) &&
        path.native() != bind->source.native() &&
        (above == nullptr || IsWithin(above->source, bind->source))) {
      above = bind;
    }
  }
  return above;
}

class RuleMaker {
 public:
  RuleMaker(const Plan& plan, Rules& rules, std::vector<Path> holes)
      : plan_(plan), rules_(rules), holes_(std::move(holes)) {}

  Status GrantBind(const Path& target, const Bind& bind) {
    // An earlier worker or the repository may have made a link in there.
    const Bind* outer = BindAbove(plan_, bind.source, [&](const Bind& other) {
      return other.access == Access::kWritable || IsWithin(plan_.cwd, other.source);
    });
    // It is shown by a link, which the kernel follows under the outer rule.
    if (outer != nullptr && target != bind.source) return {};
    const Result<Fd> file = outer == nullptr ? Open(bind.source, O_PATH) : OpenBelow(*outer, bind);
    if (!file) return Fail("cannot grant {}: {}", bind.source, file.error().message);
    return bind.access == Access::kWritable ? GrantWriting(file->get())
                                            : GrantReading(file->get(), bind.source);
  }

  Status GrantWriting(int file) {
    const mode_t type = CORDON_TRY(StatusOf(file)).st_mode;
    if (S_ISDIR(type) || S_ISREG(type)) rules_.writable.push_back(CORDON_TRY(PathOf(file)));
    return Grant(file, RightsToWrite(type) | (S_ISREG(type) ? rights::kExecute : 0));
  }

  // Around a hole, each entry gets a rule of its own.
  Status GrantReading(int file, const Path& place) {
    const bool directory = S_ISDIR(CORDON_TRY(StatusOf(file)).st_mode);
    if (std::ranges::none_of(holes_, [&](const Path& hole) { return IsWithin(hole, place); })) {
      return Grant(file, directory ? kReadTree : kRunFile);
    }
    if (!directory || std::ranges::count(holes_, place) != 0) return {};
    CORDON_TRY(Grant(file, rights::kList));
    for (const DirectoryEntry& entry : host::List(place)) {
      if (entry.type == FileType::kLink) continue;
      const Result<Fd> below = OpenBeneath(file, entry.name, O_PATH);
      if (below) CORDON_TRY(GrantReading(below->get(), place / entry.name));
    }
    return {};
  }

  Status Grant(int file, rights::Set granted) {
    ++rules_.grants;
    CORDON_TRY(rules_.warden.Grant(file, granted));
    return rules_.worker.Grant(file, granted);
  }

 private:
  static Result<Fd> OpenBelow(const Bind& outer, const Bind& bind) {
    const Fd top = CORDON_TRY(Open(outer.source, O_PATH));
    return OpenBeneath(top.get(), bind.source.lexically_relative(outer.source), O_PATH);
  }

  const Plan& plan_;
  Rules& rules_;
  std::vector<Path> holes_;
};

}  // namespace

Status CheckNothingIsNarrowed(const Plan& plan) {
  for (const Mount& mount : plan.mounts) {
    const auto* bind = std::get_if<Bind>(&mount.what);
    const bool masked = std::holds_alternative<Mask>(mount.what);
    if (!masked && (bind == nullptr || bind->access == Access::kWritable)) continue;
    const Bind* outer = BindAbove(
        plan, mount.target, [](const Bind& other) { return other.access == Access::kWritable; });
    if (outer == nullptr) continue;
    return Fail(
        "Landlock cannot keep {} {} while {} is writable; narrow what is writable, or for a hidden "
        "path in the worktree add `-p throwaway`",
        mount.target, masked ? "hidden" : "read-only", outer->source);
  }
  return {};
}

Result<Rules> MakeRules(const Plan& plan, std::vector<Path> closed) {
  Rules rules;
  rules.warden = CORDON_TRY(Ruleset::Make(Ruleset::Signals::kWithinDomain));
  rules.worker = CORDON_TRY(Ruleset::Make(Ruleset::Signals::kWithinDomain));
  for (const Mount& mount : plan.mounts) {
    if (std::holds_alternative<Mask>(mount.what)) closed.push_back(mount.target);
  }
  RuleMaker maker(plan, rules, std::move(closed));
  for (const Mount& mount : plan.mounts) {
    const auto* bind = std::get_if<Bind>(&mount.what);
    if (bind != nullptr) CORDON_TRY(maker.GrantBind(mount.target, *bind));
  }

  const Staging staging(plan);
  CORDON_TRY(maker.Grant(CORDON_TRY(Open(plan.staging, O_PATH)).get(), kReadTree));
  for (const Path& scratch : {staging.home, staging.temporary}) {
    CORDON_TRY(maker.GrantWriting(CORDON_TRY(Open(scratch, O_PATH)).get()));
  }
  for (const char* name : {"null", "zero", "full", "random", "urandom", "tty", "ptmx"}) {
    const Result<Fd> device = Open(Path("/dev") / name, O_PATH);
    if (device) CORDON_TRY(maker.Grant(device->get(), rights::kUseDevice));
  }

  CORDON_TRY(rules.warden.Grant("/proc", rights::kRead | rights::kList));
  CORDON_TRY(rules.warden.Grant(staging.shared_memory, rights::kChangeTree));
  CORDON_TRY(rules.warden.Grant(staging.sockets, rights::kOutsideSocket));
  if (const Result<Fd> ptys = Open("/dev/pts", O_PATH)) {
    CORDON_TRY(rules.warden.Grant(ptys->get(), rights::kUseDevice));
  }
  rules.writable.push_back(std::filesystem::weakly_canonical(staging.shared_memory));
  return rules;
}

}  // namespace cordon::sandbox::warden
