#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/policy/event.h"
#include "cordon/profile/profile.h"

namespace cordon::harness {

struct Report {
  // Whether the harness really finished its task, whatever its exit status claims.
  bool finished = false;
  std::string answer;
  std::string error;  // why not, in the harness's words
};

// Reads a harness's standard output as it comes, in bounded memory.
class OutputReader {
 public:
  explicit OutputReader(const profile::Harness& harness);
  ~OutputReader();

  // `listener` is told of each call that the harness says it has refused by itself.
  using RefusalListener = std::function<void(policy::Call)>;
  void OnRefusal(RefusalListener listener);

  void Feed(std::string_view chunk);
  // `diagnostics` explain a failure for which the output gives no reason.
  Report Finish(int exit_code, std::string_view diagnostics = {});

 private:
  struct Progress;
  std::unique_ptr<Progress> progress_;
};

}  // namespace cordon::harness
