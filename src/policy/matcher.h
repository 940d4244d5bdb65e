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

// What a rule has to say about an event.
struct Match {
  enum class Extent {
    kNone,
    kPossible,  // it depends on words that are only known at run time
    kParts,
    kWhole,
  };
  Extent extent = Extent::kNone;
  // For kParts, by their index in the event.
  std::vector<std::size_t> commands;
  std::vector<std::size_t> paths;
  std::vector<std::size_t> hosts;

  bool holds() const { return extent >= Extent::kParts; }
};

// One [[rule]], compiled.
class Matcher {
 public:
  static Result<Matcher> Compile(const profile::Rule& rule, const profile::NamedPatterns& lists);

  // Both add the state that they read to `relied_on`.
  Match OnEvent(const Subject& subject, Json& relied_on) const;
  bool OnResult(const ToolResult& result, const State& state, Json& relied_on) const;

  Opinion Opine() const;

  const profile::Rule& rule() const { return rule_; }
  bool restricts() const { return rule_.verdict > Verdict::kAllow; }

  // For the index: wildcards of which one must match a command, a host or the tool for the rule to
  // hold, if there is such a list; and the globs of its `path`.
  std::optional<profile::Patterns> RequiredWildcards() const;
  const profile::Patterns& path_globs() const { return when_.path_globs; }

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
  Match OnParts(const Subject& subject) const;

  profile::Rule rule_;
  Selector when_;
  Selector unless_;
  TextPatterns output_;
};

}  // namespace cordon::policy
