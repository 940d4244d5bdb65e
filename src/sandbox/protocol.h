#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/channel.h"

// What the supervisor and pid 1 say to each other, in this order. The worker holds neither end.
namespace cordon::sandbox {

enum class Word : char {
  kMapped,  // supervisor, for a stranger only: the id maps are written
  kBrief,   // supervisor: the plan, and the standard streams
  kBinds,   // supervisor, for a stranger only: the binds that pid 1 cannot open
  kReport,  // pid 1: the checklist; and if all went well the root, the listeners, a pty's master
  kRun,     // supervisor
  kSignal,  // supervisor: `number` is for the worker
  kBreach,  // pid 1: the control `number` has failed, and the worker was killed
  kOutOfMemory,  // pid 1: the worker was killed for passing its limit
  kExited,       // pid 1: no other process is left; `number` and `text` make an Exit
};

struct Note {
  Word word{};
  int number = 0;  // 0 to 255
  std::string text;
  std::vector<Fd> descriptors;
};

Status Tell(int channel, Word word, int number = 0, std::string_view text = {},
            std::span<const int> descriptors = {});

// Fails with EPIPE when the other side has gone.
Result<Note> Hear(int channel);

}  // namespace cordon::sandbox
