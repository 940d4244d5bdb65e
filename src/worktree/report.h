#pragma once

#include <string>
#include <string_view>

#include "cordon/worktree/land.h"
#include "protection.h"

namespace cordon::worktree {

// Gathers what a landing did. A worker chooses how much there is, so each list is cut short.
class Report {
 public:
  // `subject` is the decision's input, such as {"ref": ...} or {"path": ...}.
  void Allow(Json subject, const std::string& rule, const std::string& reason);
  void Deny(Json subject, const Refusal& refusal);
  void Kept(journal::KeptRef kept);
  void SetAside(journal::SetAside set_aside);
  void Stranded(std::string why);
  void Original(journal::Original original);
  void Changed(const std::string& path);
  // Notes a failure, which makes the landing incomplete. True if there was none.
  bool Check(const Status& status);

  journal::Landed& landed() { return landing_.landed; }
  Landing Finish();

 private:
  void Decide(Json subject, policy::Opinion opinion);

  Landing landing_;
  std::size_t unlisted_ = 0;
};

}  // namespace cordon::worktree
