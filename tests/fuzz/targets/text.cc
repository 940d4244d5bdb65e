// Small formats, and the ways in which untrusted text is quoted.
#include "cordon/base/text.h"

#include <algorithm>

#include "cordon/base/clock.h"
#include "cordon/base/ip_address.h"
#include "cordon/base/markdown.h"
#include "cordon/base/units.h"
#include "cordon/journal/key.h"
#include "cordon/shell/analyze.h"
#include "fuzz/targets/targets.h"
#include "sandbox/host/lock_files.h"
#include "sandbox/host/shebang.h"

namespace cordon::fuzz {

void PlainText(std::string_view input) {
  if (const Result<Duration> duration = ParseDuration(input)) {
    Require(duration->count() >= 0, "a duration is not negative");
    FormatDuration(*duration);
  }
  if (const Result<std::uint64_t> size = ParseSize(input)) FormatSize(*size);
  if (const std::optional<Time> time = ParseTime(input); time && time > Time()) {
    Require(ParseTime(FormatTime(*time)).value_or(*time) == *time,
            "a time is printed as it is read");
  }
  if (const Result<IpAddress> address = IpAddress::Parse(input)) {
    Require(IpAddress::Parse(address->ToString()) == *address,
            "an address is printed as it is read");
  }
  if (const Result<journal::PublicKey> key = journal::PublicKeyFromPem(input)) {
    Require(journal::PublicKeyFromPem(journal::ToPem(*key)).value().bytes == key->bytes,
            "a key is printed as it is read");
  }

  const std::string shown = Printable(input, Newlines::kKeep);
  RequireInert(shown);
  Require(Printable(shown, Newlines::kKeep) == shown, "what is printable stays as it is");
  Require(Markdown(input).find_first_of("\n\r") == std::string::npos, "Markdown stays in its cell");
  if (input.find('\0') != std::string_view::npos) return;
  const shell::Analysis quoted = shell::Analyze("true " + ShellQuote(input)).value();
  Require(quoted.commands.size() == 1 && quoted.commands[0].words.back() == input,
          "a quoted word is read back as itself");
}

// What is read from a repository to decide what of the host a worker is shown.
void LockFile(std::string_view input) {
  const auto require_below = [](const Path& path) {
    Require(path.is_relative() && path == path.lexically_normal() && *path.begin() != "..",
            "a lock file names nothing outside a cache");
  };
  std::ranges::for_each(sandbox::host::NpmArchives(input), require_below);
  for (const auto& [entry, versions] : sandbox::host::Crates(input)) {
    require_below(entry);
    for (const auto& [checksum, archive] : versions) require_below(archive);
  }
  const Fd script = MemoryFile(input).value();
  sandbox::host::InterpreterOf(fmt::format("/proc/self/fd/{}", script.get()));
}

}  // namespace cordon::fuzz
