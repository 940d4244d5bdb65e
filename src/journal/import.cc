#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "cordon/base/clock.h"
#include "cordon/base/directory.h"
#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "cordon/journal/reader.h"
#include "cordon/journal/transfer.h"
#include "cordon/journal/verify.h"
#include "line.h"
#include "signature.h"

namespace cordon::journal {
namespace {

constexpr std::uint64_t kMaxImportSize = std::uint64_t{4} << 30;
constexpr std::size_t kMaxImportedRuns = 10'000;

Path SignerFile(const Run& run) {
  return run.directory / "signer.pem";
}

// An id becomes a directory's name, and one from the future would be "last" until then.
Status CheckImportedId(const std::string& id) {
  constexpr std::string_view kShape = "dddddddd-dddddd-xxxxxxxx";
  const bool shaped = std::ranges::equal(id, kShape, [](char c, char kind) {
    if (kind == '-') return c == '-';
    return (c >= '0' && c <= '9') || (kind == 'x' && c >= 'a' && c <= 'f');
  });
  if (!shaped) return Fail("\"{}\" is no run's id", Abbreviate(id, 40));
  const auto part = [&](std::size_t at) { return id.substr(at, 2); };
  const std::optional<Time> began = ParseTime(fmt::format(
      "{}-{}-{}T{}:{}:{}Z", id.substr(0, 4), part(4), part(6), part(9), part(11), part(13)));
  if (began && id.starts_with("20") &&
      *began <= std::chrono::system_clock::now() + std::chrono::hours(1)) {
    return {};
  }
  return Fail("run {} has a date that is yet to come; check both machines' clocks", id);
}

Status Spool(int in, const Path& path) {
  const Fd out = CORDON_TRY(Open(path, O_WRONLY | O_CREAT | O_EXCL, 0600));
  char block[64 * 1024];
  for (std::uint64_t size = 0; size <= kMaxImportSize;) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(in, block, sizeof block));
    if (count < 0) return FailErrno("cannot read the export");
    if (count == 0) return {};
    CORDON_TRY(WriteAll(out.get(), {block, static_cast<std::size_t>(count)}));
    size += count;
  }
  return Fail("an import may hold {} at most", FormatSize(kMaxImportSize));
}

// Journals wait here, beside `runs/`, until all have been checked.
class Arrivals {
 public:
  Arrivals(const StateDirectory& state, ScratchDirectory place)
      : state_(state), place_(std::move(place)) {}

  Status Receive(int in, const Trust& trust) {
    CORDON_TRY(Spool(in, place_.path() / "stream"));
    Reader reader = CORDON_TRY(Reader::Open(place_.path() / "stream"));
    while (const auto line = CORDON_TRY(reader.NextLine())) {
      const std::optional<Header> header = ParseHeader(*line);
      if (!header || !ParseRecord(*line)) {
        return Fail("line {} is not a journal's record", reader.line_number());
      }
      if (!open_) CORDON_TRY(Begin(std::string(header->run)));
      CORDON_TRY(WriteAll(open_.get(), std::string(*line) + '\n'));
      if (header->type == "run_ended") CORDON_TRY(End(*line, trust));
    }
    if (open_ || reader.unfinished() > 0) return Fail("the export is cut short, or has no seal");
    if (runs_.empty()) return Fail("the export is empty");
    return {};
  }

  Result<std::vector<Run>> Admit() const {
    CORDON_TRY(MakeDirectories(state_.path() / "runs"));
    std::vector<Run> admitted;
    for (const Run& run : runs_) {
      const Run& home = admitted.emplace_back(state_.At(run.id));
      // A directory is never renamed over one that holds anything.
      if (std::rename(run.directory.c_str(), home.directory.c_str()) == 0) continue;
      if (errno != ENOTEMPTY && errno != EEXIST) return FailErrno("cannot make {}", home.directory);
      // End has found it to be the same run. The whole of it replaces an abridged copy.
      if (whole_.contains(run.id) && IsImported(home) &&
          std::rename(run.journal().c_str(), home.journal().c_str()) != 0) {
        return FailErrno("cannot replace {}", home.journal());
      }
    }
    return admitted;
  }

 private:
  Status Begin(const std::string& id) {
    CORDON_TRY(CheckImportedId(id));
    if (runs_.size() == kMaxImportedRuns) {
      return Fail("an import may hold {} runs at most", kMaxImportedRuns);
    }
    const Run& run = runs_.emplace_back(Run{id, place_.path() / id});
    if (::mkdir(run.directory.c_str(), 0700) != 0) {
      return errno == EEXIST ? Fail("the export holds run {} twice", id)
                             : FailErrno("cannot make {}", run.directory);
    }
    open_ = CORDON_TRY(Open(run.journal(), O_WRONLY | O_CREAT | O_EXCL, 0600));
    return {};
  }

  Status End(std::string_view seal, const Trust& trust) {
    const Run& run = runs_.back();
    // The other copy may be in a pod that is about to go.
    if (::fsync(open_.get()) != 0) return FailErrno("cannot sync {}", run.journal());
    open_.Reset();
    const Json record = CORDON_TRY(ParseRecord(seal));
    const auto* given = std::get_if<PublicKey>(&trust);
    const PublicKey key = given != nullptr ? *given : NamedKey(record);
    const Verification found = CORDON_TRY(Verify(run.journal(), key, run.id));
    if (found.integrity != Integrity::kSealed) return Fail("run {}: {}", run.id, found.message);
    if (!record.contains("abridges")) whole_.insert(run.id);

    const Run home = state_.At(run.id);
    if (::access(home.directory.c_str(), F_OK) == 0) {
      const auto own = KeyOf(home, state_).value_or(std::nullopt);
      const auto there = Verify(home.journal(), key, run.id);
      if (!own || own->bytes != key.bytes || !there || there->head != found.head) {
        return Fail("there is another run {} in {}", run.id, state_.path());
      }
    }
    return WriteFile(SignerFile(run), ToPem(key));
  }

  const StateDirectory& state_;
  ScratchDirectory place_;
  std::vector<Run> runs_;
  std::set<std::string> whole_;
  Fd open_;  // the last run's journal, until its seal
};

Result<std::vector<Run>> ImportFile(const StateDirectory& state, int directory, const Path& name,
                                    const Trust& trust) {
  const Fd file = CORDON_TRY(OpenBeneath(directory, name, O_RDONLY | O_NONBLOCK));
  struct stat status{};
  if (::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return Fail("it is not a regular file");
  }
  return Import(state, file.get(), trust);
}

}  // namespace

Result<std::vector<Run>> Import(const StateDirectory& state, int in, const Trust& trust) {
  CORDON_TRY(MakeDirectories(state.path()));
  Arrivals arrivals(state, CORDON_TRY(ScratchDirectory::In(state.path(), "import")));
  CORDON_TRY(arrivals.Receive(in, trust));
  return arrivals.Admit();
}

Result<std::vector<Run>> ImportFrom(const StateDirectory& state, const Path& directory,
                                    const Trust& trust) {
  const Fd top = CORDON_TRY(Open(directory, O_RDONLY | O_DIRECTORY));
  std::set<Path> journals;
  std::error_code error;
  for (const Path& entry : PathsIn(directory)) {
    if (std::filesystem::exists(Run{.directory = entry}.journal(), error)) {
      journals.insert(Run{.directory = entry.filename()}.journal());
    }
  }
  if (journals.empty()) return Fail("{} holds no exported run", directory);
  std::vector<Run> runs;
  for (const Path& journal : journals) {
    const auto added = ImportFile(state, top.get(), journal, trust);
    if (!added) return Fail("{}: {}", directory / journal, added.error().message);
    runs.insert(runs.end(), added->begin(), added->end());
  }
  return runs;
}

Result<PublicKey> ReadPublicKey(const Path& file) {
  auto key = PublicKeyFromPem(CORDON_TRY(ReadFile(file, 4096)));
  if (!key) return Fail("{}: {}", file, key.error().message);
  return key;
}

bool IsImported(const Run& run) {
  return ::access(SignerFile(run).c_str(), F_OK) == 0;
}

Result<std::optional<PublicKey>> KeyOf(const Run& run, const StateDirectory& state) {
  if (!IsImported(run)) return OwnPublicKey(state);
  return CORDON_TRY(ReadPublicKey(SignerFile(run)));
}

}  // namespace cordon::journal
