// The journal's costs. Files go below $TMPDIR, which should be on a real disk.
#include <sys/resource.h>

#include <benchmark/benchmark.h>

#include "cordon/base/subprocess.h"
#include "cordon/journal/query.h"
#include "cordon/journal/show.h"
#include "cordon/journal/verify.h"
#include "journal/sample.h"

namespace cordon::journal::sample {
namespace {

constexpr int kRecords = 1'000'000;
constexpr int kRuns = 10'000;

struct Scratch {
  test::TempDirectory directory{std::filesystem::temp_directory_path()};
  StateDirectory state = StateAt(directory.path());
};

struct LongJournal : Scratch {
  LongJournal() {
    Recording recording(state);
    recording.Add(Start("run", "Work for a long time."));
    const Record call = ToRecord(AutoAccepted(Shell("npm test -- --grep parser > /tmp/log")));
    for (int i = 2; i < kRecords; ++i) recording.Add(call);
    run = recording.Seal();
  }

  static const LongJournal& Shared() {
    static const LongJournal kShared;
    return kShared;
  }

  Run run;
};

void ReportStreaming(benchmark::State& timer, const Run& run) {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  timer.counters["peak_rss_kib"] = static_cast<double>(usage.ru_maxrss);
  timer.SetBytesProcessed(timer.iterations() *
                          static_cast<std::int64_t>(std::filesystem::file_size(run.journal())));
}

// The yardstick for VerifyMillion.
void Sha256sumMillion(benchmark::State& timer) {
  const Run& run = LongJournal::Shared().run;
  while (timer.KeepRunning()) {
    Must(
        RunSubprocess({.argv = {"sha256sum", run.journal()}, .environment = CurrentEnvironment()}));
  }
  ReportStreaming(timer, run);
}

void VerifyMillion(benchmark::State& timer) {
  const LongJournal& journal = LongJournal::Shared();
  while (timer.KeepRunning()) {
    const Verification found = Must(VerifyOwn(journal.run, journal.state));
    if (found.integrity != Integrity::kSealed) timer.SkipWithError(found.message.c_str());
  }
  ReportStreaming(timer, journal.run);
}

void LogMillion(benchmark::State& timer) {
  const Run& run = LongJournal::Shared().run;
  const LogSink sink{
      .record =
          [](const Json& record) { benchmark::DoNotOptimize(RecordLine(record, Color::kOff)); },
      .damage = [&](const Error& error) { timer.SkipWithError(error.message.c_str()); },
      .brief = true};
  while (timer.KeepRunning()) Must(StreamLog(run, {}, sink));
  ReportStreaming(timer, run);
}

// What the keeper does when the supervisor has been killed.
void SealMillion(benchmark::State& timer) {
  const LongJournal& journal = LongJournal::Shared();
  const auto size = std::filesystem::file_size(journal.run.journal());
  while (timer.KeepRunning()) {
    std::filesystem::resize_file(journal.run.journal(), size - 100);
    Must(Must(Writer::Resume(journal.run)).Seal(Completed(), journal.state));
  }
}

void ListTenThousandRuns(benchmark::State& timer) {
  const Scratch scratch;
  const Run original = FullRun(scratch.state);
  for (int i = 1; i < kRuns; ++i) {
    std::filesystem::copy(original.directory, scratch.state.NameRun().directory);
  }
  while (timer.KeepRunning()) {
    Must(ForEachRun(scratch.state, {}, [](const Listing& listing) {
      benchmark::DoNotOptimize(ListingLine(listing));
    }));
  }
}

// The journal's share of `cordon exec -- true`.
void ShortestRun(benchmark::State& timer) {
  const Scratch scratch;
  while (timer.KeepRunning()) {
    Recording run(scratch.state);
    run.Add(Start("exec", ""));
    for (int i = 0; i < 25; ++i) run.Add(Control{"name", ControlState::kAttached, "mechanism"});
    Must(Must(Writer::Resume(run.live.run)).Seal(Completed(), scratch.state));
    scratch.state.Retire(run.live);
  }
}

// The journal's share of one `cordon guard` call.
void GuardCall(benchmark::State& timer) {
  const Scratch scratch;
  const Run run = GuardSession(scratch.state, 1000);
  const Decided call = Allowed(Shell("npm test"));
  while (timer.KeepRunning()) {
    Writer writer = Must(Writer::Resume(run));
    Must(writer.Append(ToRecord(call)));
    Must(writer.Sync());
    Must(writer.Checkpoint(scratch.state));
  }
}

BENCHMARK(ShortestRun)->Unit(benchmark::kMicrosecond)->UseRealTime();
BENCHMARK(GuardCall)->Unit(benchmark::kMicrosecond)->UseRealTime();
BENCHMARK(Sha256sumMillion)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(VerifyMillion)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(LogMillion)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(SealMillion)->Unit(benchmark::kMillisecond)->Iterations(1)->UseRealTime();
BENCHMARK(ListTenThousandRuns)->Unit(benchmark::kMillisecond)->Iterations(1)->UseRealTime();

}  // namespace
}  // namespace cordon::journal::sample
