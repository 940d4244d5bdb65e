#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "budget.h"
#include "cordon/shell/analyze.h"
#include "field.h"
#include "state.h"

namespace cordon::shell {

// Builds the Analysis. It remembers what the line itself does to files, since the tree that targets
// are later resolved in does not show that yet.
class Findings {
 public:
  explicit Findings(Budget& budget) : budget_(budget) {}

  // `name` stands in for the first field. An argument that is a file name pattern makes the command
  // uncertain unless it `takes_files`, which are checked as targets.
  void AddCommand(std::string_view name, Fields fields, bool takes_files = false);
  void AddTarget(const Field& file, Use use, const State& state);
  // `what` has "{}" for the subject.
  void AddUnknown(fmt::format_string<std::string> what, std::string_view subject);

  void NoteLink(const Field& link, const Field& target, const State& state);
  // The line gives the file its text, so running it is running code that was not examined.
  void NoteAuthored(const Field& file, const State& state);
  // What was noted of the source now holds of the destination.
  void NoteMove(const Field& source, const Field& destination, const State& state);
  void NoteFileAsInput() { file_as_input_ = true; }
  void NoteInputRenumbered() { input_renumbered_ = true; }
  void NoteUnusualPatterns() { unusual_patterns_ = true; }

  bool Authored(const Field& file, const State& state);
  bool Removed(std::string_view directory);

  // For a loop's body, of which only the last and most general pass is listed.
  std::size_t command_count() const { return analysis_.commands.size(); }
  void DropCommandsAfter(std::size_t count) { analysis_.commands.resize(count); }

  Analysis Finish() && { return std::move(analysis_); }

 private:
  void AddRelative(const FileName& name, Use use, const Place& place);
  void AddPath(Target target);
  void FollowLinks(const Target& target);
  bool MayMatchUnseen(std::string_view pattern) const;
  bool MayReopenInput(std::string_view path) const;
  // The collapsed paths that a field may name.
  std::vector<std::string> Keys(const Field& file, const State& state);

  Budget& budget_;
  Analysis analysis_;
  std::unordered_set<std::string> seen_targets_;
  // Where each link leads; empty when that is unknown.
  std::map<std::string, std::string, std::less<>> links_;
  std::set<std::string, std::less<>> authored_;
  std::set<std::string, std::less<>> removed_;
  int patterns_ = 0;
  bool written_ = false;
  bool file_as_input_ = false;
  bool input_renumbered_ = false;
  bool unusual_patterns_ = false;
};

}  // namespace cordon::shell
