#pragma once

#include <optional>
#include <string>
#include <vector>

#include "matcher.h"
#include "subject.h"

namespace cordon::policy {

// Which parts of a call some rule has given a verdict on. The rest gets the profile's default, so
// that allowing `ls` does not allow `ls; rm x`.
class Coverage {
 public:
  explicit Coverage(const Subject& subject);

  void Add(const Match& match);

  // The first part with no verdict, as a rule's condition: `command = "rm x"`.
  std::optional<std::string> Gap() const;

 private:
  const Subject* subject_;
  bool whole_ = false;
  std::vector<bool> commands_;
  std::vector<bool> paths_;
  std::vector<bool> hosts_;
};

}  // namespace cordon::policy
