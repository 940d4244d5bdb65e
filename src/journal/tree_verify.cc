#include <utility>

#include "cordon/journal/tree.h"
#include "words.h"

namespace cordon::journal {
namespace {

// What is wrong with a journal that another vouches for; empty if nothing is.
std::string FaultOf(const Run& run, const std::string& head,
                    const std::optional<PublicKey>& trusted) {
  const Result<Verification> found = Verify(run.journal(), trusted, run.id);
  if (!found) return fmt::format("Its journal is gone: {}.", found.error().message);
  if (found->integrity == Integrity::kFailed) return found->message;
  if (found->head == head) return {};
  return "Its journal is not the one that was sealed.";
}

Verification Spoiled(Verification parent, const std::string& who, const std::string& fault) {
  parent.integrity = Integrity::kFailed;
  parent.message = fmt::format("{} fails. {}", who, fault);
  return parent;
}

}  // namespace

Result<Verification> VerifyTree(const Path& journal, const std::optional<PublicKey>& trusted,
                                std::string_view run) {
  Verification own = CORDON_TRY(Verify(journal, trusted, run));
  if (own.integrity == Integrity::kFailed) return own;
  const Result<Tree> tree = ReadTree(journal);
  if (!tree) return Spoiled(std::move(own), "The tree", tree.error().message + ".");

  std::uint64_t checked = 0;
  // Newest first, since each is vouched for by the next.
  for (auto link = tree->earlier.rbegin(); link != tree->earlier.rend(); ++link, ++checked) {
    const std::string fault = FaultOf(link->run, link->head, trusted);
    if (!fault.empty()) return Spoiled(std::move(own), "The earlier run " + link->run.id, fault);
  }
  for (const Child& child : tree->children) {
    if (!child.end || child.end->head.empty()) continue;
    const std::string fault = FaultOf(child.run, child.end->head, trusted);
    if (!fault.empty()) {
      return Spoiled(std::move(own), fmt::format("Run {}, of task {},", child.run.id, child.task),
                     fault);
    }
    ++checked;
  }
  if (checked > 0) {
    own.message += fmt::format(" It seals {}, all intact.", Counted(checked, "other journal"));
  }
  return own;
}

}  // namespace cordon::journal
