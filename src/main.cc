#include "cordon/cli/main.h"

#include <fcntl.h>
#include <unistd.h>

namespace {

// A caller may close a standard stream. The next file opened, perhaps the journal, would then take
// its number and be handed to the worker.
bool FillStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) != stream) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 1 || !FillStandardStreams()) return 2;
  return cordon::cli::Main({argv + 1, argv + argc});
}
