#pragma once

#include <sys/types.h>

#include <functional>
#include <ostream>
#include <string>

#include "cordon/base/clock.h"
#include "cordon/base/subprocess.h"
#include "support/files.h"

namespace cordon {
std::ostream& operator<<(std::ostream& stream, const Finished& finished);
}

namespace cordon::test {

// Polls until `condition` holds. The deadline is generous: it only keeps a failure from hanging.
bool Eventually(const std::function<bool()>& condition,
                Duration deadline = std::chrono::seconds(60));

// A program that runs beside the test, in a process group of its own, until this object goes.
class Background {
 public:
  explicit Background(const Subprocess& subprocess);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  pid_t pid() const { return pid_; }
  // So far.
  std::string out() const { return Get(streams_ / "out"); }
  std::string err() const { return Get(streams_ / "err"); }
  bool AwaitOutput(std::string_view text) const;

  void Signal(int number) const;
  Finished Wait();

 private:
  TempDirectory streams_;
  pid_t pid_ = -1;
};

}  // namespace cordon::test
