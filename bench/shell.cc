// Examining a tool call: its paths and its command line.
#include <fcntl.h>

#include <string>
#include <string_view>

#include <benchmark/benchmark.h>

#include "cordon/paths/glob.h"
#include "cordon/paths/normalize.h"
#include "cordon/shell/analyze.h"
#include "support/files.h"

namespace cordon {
namespace {

constexpr std::string_view kFiveCommands =
    "cd build && make -j4 2>&1 | tee make.log; git add -A && git commit -m 'Fix the build'";

void AnalyzeFiveCommands(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(shell::Analyze(kFiveCommands));
}
BENCHMARK(AnalyzeFiveCommands);

// Bytes a second should not fall as the line grows. A line past a limit is timed to its refusal.
void AnalyzeLong(benchmark::State& state, std::string_view start, std::string_view unit) {
  std::string line(start);
  while (std::ssize(line) < state.range()) line += unit;
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(shell::Analyze(line));
  state.SetBytesProcessed(state.iterations() * std::ssize(line));
  state.SetLabel(shell::Analyze(line) ? "examined" : "refused");
}

void Sizes(benchmark::internal::Benchmark* family) {
  family->Arg(1 << 16)->Arg(1 << 20)->Unit(benchmark::kMillisecond);
}
BENCHMARK_CAPTURE(AnalyzeLong, list, "", "make -j4 2>&1 | tee log; git add -A && ls; ")
    ->Apply(Sizes);
BENCHMARK_CAPTURE(AnalyzeLong, here_document, "cat >f <<E\n", "some text ")->Apply(Sizes);
BENCHMARK_CAPTURE(AnalyzeLong, arguments, "rm", " a/b")->Apply(Sizes);
BENCHMARK_CAPTURE(AnalyzeLong, variables, "", "x=a; b && y=$x; ")->Apply(Sizes);
BENCHMARK_CAPTURE(AnalyzeLong, directories, "", "cd a; touch b; cd ..; ")->Apply(Sizes);
BENCHMARK_CAPTURE(AnalyzeLong, wrappers, "", "env ")->Apply(Sizes);
BENCHMARK_CAPTURE(AnalyzeLong, evals, "", "eval ")->Apply(Sizes);
BENCHMARK_CAPTURE(AnalyzeLong, nesting, "", "$((")->Apply(Sizes);

void NormalizeOnDisk(benchmark::State& state) {
  const test::TempDirectory root;
  test::Put(root / "src/net/gateway.cc", "");
  const Fd top = test::Must(Open("/", O_PATH | O_DIRECTORY));
  const paths::DirectoryView view(top.get());
  const paths::Context context{.root = root.path().native(), .view = &view};
  for ([[maybe_unused]] auto round : state) {
    benchmark::DoNotOptimize(paths::Normalize("src/net/gateway.cc", context));
  }
}
BENCHMARK(NormalizeOnDisk);

void NormalizeForWindows(benchmark::State& state) {
  const paths::Context context{.flavor = paths::Flavor::kWindows, .root = R"(C:\work\tree)"};
  for ([[maybe_unused]] auto round : state) {
    benchmark::DoNotOptimize(paths::Normalize(R"(c:\work\tree\src\net\gateway.cc)", context));
  }
}
BENCHMARK(NormalizeForWindows);

void MatchGlob(benchmark::State& state) {
  const paths::Glob glob = test::Must(paths::Glob::Compile("**/.tool/*.json"));
  for ([[maybe_unused]] auto round : state) {
    benchmark::DoNotOptimize(glob.Covers("src/net/gateway.cc"));
  }
}
BENCHMARK(MatchGlob);

}  // namespace
}  // namespace cordon
