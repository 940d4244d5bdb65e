#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cordon/policy/decision.h"
#include "cordon/profile/rule.h"
#include "path_patterns.h"
#include "subject.h"
#include "text_patterns.h"

namespace cordon::policy {

// Positions among an event's commands, paths or hosts, in order.
using Parts = std::vector<std::size_t>;

// What a rule has to say about an event.
struct Match {
  enum class Extent {
    kNone,
    kPossible,  // it depends on words that are only known at run time
    kParts,
    kWhole,
  };
  Extent extent = Extent::kNone;
  // For kParts.
  Parts commands;
  Parts paths;
  Parts hosts;

  bool holds() const { return extent >= Extent::kParts; }
};

// One [[rule]], compiled.
class Matcher {
 public:
  static Result<Matcher> Compile(const profile::Rule& rule, const profile::NamedPatterns& lists);

  // Both add the state that they read to `relied_on`. Of the parts that its key is about, only the
  // `suspects` are looked at, or with none given, all.
  Match OnEvent(const Subject& subject, Json& relied_on, const Parts* suspects = nullptr) const;
  bool OnResult(const ToolResult& result, const State& state, Json& relied_on) const;

  Opinion Opine() const;

  const profile::Rule& rule() const { return rule_; }
  bool restricts() const { return rule_.verdict > Verdict::kAllow; }

  // For the index: what of an event must match one of `key_patterns` for the rule to hold. They are
  // globs for a path, and otherwise wildcards.
  enum class Key { kPath, kCommand, kHostOrTool };
  Key key() const;
  profile::Patterns key_patterns() const;

 private:
  struct Selector {
    static Result<Selector> Compile(const profile::Selector& selector,
                                    const profile::NamedPatterns& lists);

    TextPatterns tool;
    TextPatterns command;
    TextPatterns argument;
    TextPatterns host;
    std::optional<PathPatterns> path;
    profile::Patterns path_globs;
    std::vector<std::pair<std::string, TextPatterns>> input;
  };

  bool AppliesTo(const Event& event) const;
  bool ToolHolds(std::string_view tool) const;
  bool ActionHolds(Action action) const;
  bool StateHolds(const State& state, Json& relied_on) const;
  bool RepeatsHold(const Subject& subject, Json& relied_on) const;
  Match::Extent OnCommand(const shell::Command& command, std::string_view text) const;
  bool OnPath(const Location& location, Action action) const;
  bool OnHost(std::string_view host) const;
  Match OnParts(const Subject& subject, const Parts* suspects) const;

  profile::Rule rule_;
  Selector when_;
  Selector unless_;
  TextPatterns output_;
};

}  // namespace cordon::policy
