#pragma once

#include <sys/ioctl.h>
#include <termios.h>

#include <array>
#include <optional>

#include "cordon/base/fd.h"

namespace cordon::sandbox {

// The caller's terminal, which the worker never holds: it could type into it, or read from it
// after the run. The worker gets a pty of the sandbox's own, which is relayed to this.
class Terminal {
 public:
  // Nothing if none of the streams is a terminal.
  static std::optional<Terminal> Among(const std::array<int, 3>& streams);

  // For pid 1: makes the pty, puts it in place of each standard stream that is a terminal, and
  // returns its master.
  Result<Fd> Substitute() const;
  // One of the streams that Substitute replaces.
  int substituted() const { return substituted_; }

  // Where keys come from, if the worker is to have them, and where its output goes.
  Result<Fd> OpenKeyboard() const;
  bool has_keyboard() const { return keyboard_ >= 0; }
  int screen() const { return screen_; }

  void CopySizeTo(int master) const;

  // Both do nothing unless Cordon is the terminal's foreground job and has it to itself.
  void MakeRaw() const;
  void Restore() const;

 private:
  int keyboard_ = -1;
  int screen_ = -1;
  int substituted_ = -1;
  // Whether the pty does all the editing, echoing and signalling, and the real terminal none.
  bool raw_ = false;
  termios modes_{};
};

}  // namespace cordon::sandbox
