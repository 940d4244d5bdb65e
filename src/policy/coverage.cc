#include "coverage.h"

#include "cordon/policy/policy.h"
#include "wording.h"

namespace cordon::policy {

Coverage::Coverage(const Subject& subject)
    : subject_(&subject),
      commands_(subject.commands.size()),
      paths_(subject.locations.size()),
      hosts_(subject.event->hosts.size()) {}

void Coverage::Add(const Match& match) {
  whole_ = whole_ || match.extent == Match::Extent::kWhole;
  for (const std::size_t i : match.commands) commands_[i] = true;
  for (const std::size_t i : match.paths) paths_[i] = true;
  for (const std::size_t i : match.hosts) hosts_[i] = true;
}

std::optional<std::string> Coverage::Gap() const {
  if (whole_) return std::nullopt;
  const Event& event = *subject_->event;
  if (commands_.empty() && paths_.empty() && hosts_.empty()) return "tool = " + Quoted(event.tool);
  for (std::size_t i = 0; i < commands_.size(); ++i) {
    if (!commands_[i]) return "command = " + Quoted(Brief(subject_->commands[i]));
  }
  // A verdict on a command is one on the files that it names.
  if (!commands_.empty()) return std::nullopt;
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    const Location& location = subject_->locations[i];
    if (paths_[i]) continue;
    return "path = " +
           Quoted(LiteralGlob(location.fact->normal.relative.value_or(location.absolute)));
  }
  for (std::size_t i = 0; i < hosts_.size(); ++i) {
    if (!hosts_[i]) return "host = " + Quoted(event.hosts[i]);
  }
  return std::nullopt;
}

}  // namespace cordon::policy
