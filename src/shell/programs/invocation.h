#pragma once

#include <string_view>

#include "field.h"
#include "interpreter.h"

namespace cordon::shell {

// One run of a program, and the ways to say what it does.
class Invocation {
 public:
  Invocation(Interpreter& interpreter, std::string_view name, Fields arguments, State state,
             Streams& streams)
      : interpreter_(interpreter),
        name_(name),
        arguments_(arguments),
        state_(std::move(state)),
        streams_(streams) {}

  std::string_view name() const { return name_; }
  Fields arguments() const { return arguments_; }
  const State& state() const { return state_; }
  Streams& streams() const { return streams_; }
  Budget& budget() const { return interpreter_.budget(); }
  Findings& findings() const { return interpreter_.findings(); }

  // "-" stands for a standard stream, and is passed over.
  void Read(Fields files) const;
  void Write(Fields files) const;
  // With no such convention.
  void Touch(Fields files, Use use) const;

  // These hold for what is said after them.
  void Enter(Fields directories);
  void SetEnvironment(const Field& assignment);

  void Run(Fields command) const;
  // In a new shell, with `arguments` as $1 and on.
  void RunInShell(const Field& script, Fields arguments = {}) const;
  // `what` has "{}" for the program's name.
  void MarkUnknown(fmt::format_string<std::string> what) const;

 private:
  Interpreter& interpreter_;
  std::string_view name_;
  Fields arguments_;
  State state_;
  Streams& streams_;
};

inline Fields One(const Field& field) {
  return {&field, 1};
}

// Without the first `count`, of which there may be fewer.
inline Fields Skip(Fields fields, std::size_t count) {
  return fields.subspan(std::min(count, fields.size()));
}

}  // namespace cordon::shell
