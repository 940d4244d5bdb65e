#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "field.h"

namespace cordon::shell {

// A directory that the shell may be in. Directories are spelt as targets are, and are empty when
// unknown.
struct Place {
  std::string_view directory = ".";
  // Set when the shell is here only if it failed to enter that directory.
  std::string_view if_missing;
  std::string_view previous;  // for `cd -`
  std::string_view pushed;    // for popd, which is followed one level deep
  // The shell knows the directory by its real name, so that `cd ..` leads to its real parent.
  bool physical = false;

  bool operator==(const Place&) const = default;
};

// What is known of the shell at one point of a script. Copies share their parts, so branches are
// cheap, and both lists are short, so merging is.
class State {
 public:
  std::span<const Place> places() const;
  void SetPlaces(std::vector<Place> places);

  // Null when unknown.
  const Pieces* Find(std::string_view name) const;
  void Bind(std::string_view name, Pieces value);
  void Forget(std::string_view name);
  void ForgetVariables() { bindings_ = nullptr; }

  // For a change of directory, after which a pattern no longer describes the names it matched.
  void ForgetMatches();
  void SetArguments(Fields fields);

  // What holds whichever of the two paths was taken.
  friend State Merge(const State& a, const State& b);
  // Whether merging `other` into this would change nothing.
  bool Subsumes(const State& other) const;

  // $1 and on; null when unknown.
  std::shared_ptr<const std::vector<Field>> arguments;
  // Control has left by exit, return, break or continue.
  bool left = false;

 private:
  struct Binding {
    std::string_view name;
    std::shared_ptr<const Pieces> value;
  };

  bool Shares(const Binding& binding) const;

  // Null until the first change of directory.
  std::shared_ptr<const std::vector<Place>> places_;
  std::shared_ptr<const std::vector<Binding>> bindings_;
};

// The states after a command, by its exit status.
struct Outcome {
  explicit Outcome(const State& either) : success(either), failure(either) {}
  Outcome(State on_success, State on_failure)
      : success(std::move(on_success)), failure(std::move(on_failure)) {}

  State Either() const { return Merge(success, failure); }

  State success;
  State failure;
};

Outcome Merge(const Outcome& a, const Outcome& b);

// `name` as seen from `directory`, which must be known unless the name is anchored.
std::string PathFrom(std::string_view directory, const FileName& name);

// Without "." and doubled slashes, and with each ".." taking the name before it, as `cd` does.
std::string CollapseDots(std::string_view path);

}  // namespace cordon::shell
