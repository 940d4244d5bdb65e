#include "invocation.h"

namespace cordon::shell {

void Invocation::Read(Fields files) const {
  for (const Field& file : files) {
    if (!file.Is("-")) Touch(One(file), Use::kRead);
  }
}

void Invocation::Write(Fields files) const {
  for (const Field& file : files) {
    if (!file.Is("-")) Touch(One(file), Use::kWrite);
  }
}

void Invocation::Touch(Fields files, Use use) const {
  for (const Field& file : files) findings().AddTarget(file, use, state_);
}

void Invocation::Enter(Fields directories) {
  for (const Field& directory : directories) state_ = EnterDirectory(directory, state_, budget());
}

void Invocation::SetEnvironment(const Field& assignment) {
  if (assignment.text().starts_with("BASH_FUNC_")) MarkUnknown("the function that {} exports");
  interpreter_.Assign(assignment, state_);
}

void Invocation::Run(Fields command) const {
  // What a wrapper prints is not taken to be known: it may run the command many times, or never.
  Streams streams{.input = streams_.input};
  interpreter_.RunProgram(command, state_, streams);
}

void Invocation::RunInShell(const Field& script, Fields arguments) const {
  State fresh = state_;
  // Which variables are exported is not followed.
  fresh.ForgetVariables();
  fresh.SetArguments(arguments);
  interpreter_.RunScript(script, fresh);
}

void Invocation::MarkUnknown(fmt::format_string<std::string> what) const {
  findings().AddUnknown(what, name_);
}

}  // namespace cordon::shell
