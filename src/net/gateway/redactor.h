#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cordon/base/json.h"
#include "gateway/node.h"

namespace re2 {
class RE2;
}

namespace cordon::net {

// Takes the profile's patterns out of the text of requests.
class Redactor {
 public:
  static Result<Redactor> Compile(std::span<const std::string> patterns);

  // Returns where it acted, for the record: a pattern's index, a JSON pointer and a count. A
  // conversation repeats itself in every request, so only the last places are listed.
  Json Apply(Node& request) const;

 private:
  void Visit(Node& node, const std::string& pointer, Json& places) const;

  std::vector<std::shared_ptr<const re2::RE2>> patterns_;
};

// Replaces the operator's credential in what the upstream says, also where JSON escapes hide it.
void ScrubSecret(std::string& text, std::string_view secret);

}  // namespace cordon::net
