#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/json.h"
#include "cordon/profile/harness.h"

// The [harness.terminal] table, which runs a harness's own interface on an emulated terminal. Each
// `screen` is an RE2 expression for the last lines on it.
namespace cordon::profile {

// A prompt that may be answered. It is raised by a call to one of `tools`, or else is a `dialog`.
struct TerminalPrompt {
  std::vector<std::string> tools;  // wildcards
  std::string dialog;
  std::string screen;
  std::string key;
};

// A sign that the harness has done all that it will do: a hook's payload, or else a screen.
struct TerminalEnding {
  Json when;
  // A payload in which these select anything is no ending.
  Selectors unless;
  // With `error`, the harness has failed.
  Selectors answer;
  Selectors error;
  // Always a failure, since the model can put any text on the screen.
  std::string screen;
};

struct Terminal {
  // After all other arguments.
  std::vector<std::string> arguments;
  // How long a prompt must stay as it is.
  Duration settle{500};
  // How long the screen may show nothing new.
  Duration patience = std::chrono::minutes(1);
  // The tools that put a question to a person.
  std::vector<std::string> questions;
  std::vector<TerminalPrompt> prompts;
  std::vector<TerminalEnding> endings;
};

}  // namespace cordon::profile
