#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/json.h"

namespace cordon::journal {

// The credentials that Cordon holds, to be kept out of records.
class Secrets {
 public:
  explicit Secrets(std::vector<std::string> values);

  bool AppearIn(std::string_view json_text) const;
  // Works on values rather than on their text, so that the result is always well formed.
  Json Redact(const Json& value) const;
  std::string RedactText(std::string text) const;

 private:
  std::vector<std::string> values_;
  std::vector<std::string> escaped_;
};

}  // namespace cordon::journal
