#pragma once

#include <csignal>
#include <initializer_list>

namespace cordon {

// Call between fork and exec. Ignored and blocked signals survive exec, and Cordon ignores or
// blocks several.
inline void RestoreSignals() noexcept {
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  for (const int number : {SIGPIPE, SIGXFSZ, SIGHUP, SIGINT, SIGTERM}) ::signal(number, SIG_DFL);
}

}  // namespace cordon
