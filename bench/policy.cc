#include "cordon/policy/policy.h"

#include <fcntl.h>

#include <benchmark/benchmark.h>

#include "support/files.h"

namespace cordon::policy {
namespace {

using test::Must;

// A worker in a real directory, under a thousand rules of the usual shapes.
class Worker {
 public:
  Event Examined(const Call& call) const { return Examine(call, policy_.scope(), &view_); }
  Verdict Decide(const Event& event) const {
    return policy_.Decide(event, state_).deciding.verdict;
  }
  Verdict Decide(const Call& call) const { return Decide(Examined(call)); }

 private:
  Policy CompileRules() const {
    constexpr std::string_view kConditions[] = {
        "command = 'tool{} publish*'", "command = 'git task{}*'",  "command = '* --flag{}*'",
        "path = 'src/private{}/**'",   "path = '**/*.secret{}'",   "path = 'config/{}.yml'",
        "tool = 'mcp__server{}__*'",   "host = '*.host{}.example'"};
    std::string toml;
    for (std::size_t i = 0; i < 1000; ++i) {
      toml += "[[rule]]\nverdict = 'deny'\n" +
              fmt::format(fmt::runtime(kConditions[i % std::size(kConditions)]), i) + "\n";
    }
    test::Put(files_ / "rules.toml", toml);
    test::Put(files_ / "work/src/app/main.cc", "");
    return Must(Policy::Compile(Must(profile::Load({.names = {files_ / "rules.toml"}}, {})),
                                {.root = files_ / "work", .home = "/home/user"}));
  }

  test::TempDirectory files_;
  Fd top_ = Must(Open("/", O_PATH | O_DIRECTORY));
  paths::DirectoryView view_{top_.get()};
  Policy policy_ = CompileRules();
  State state_ = Json::object();
};

void Measure(benchmark::State& state, const Call& call) {
  const Worker worker;
  if (worker.Decide(call) != Verdict::kAllow) state.SkipWithError("the call is refused");
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(worker.Decide(call));
}

Call ShellCall(std::string line) {
  return {.tool = "Bash", .action = Action::kShell, .command_lines = {std::move(line)}};
}

constexpr std::string_view kFiveCommands =
    "cd src && git status --short | grep -v old > changed.txt; make -j4 && rm -rf build\n";

void PathDecision(benchmark::State& state) {
  Measure(state, {.tool = "Write", .action = Action::kWrite, .targets = {{"src/app/main.cc"}}});
}
BENCHMARK(PathDecision)->Unit(benchmark::kMicrosecond);

void FiveCommandLine(benchmark::State& state) {
  Measure(state, ShellCall(std::string(kFiveCommands)));
}
BENCHMARK(FiveCommandLine)->Unit(benchmark::kMicrosecond);

// The same without parsing the line or resolving its paths.
void FiveCommandRules(benchmark::State& state) {
  const Worker worker;
  const Event event = worker.Examined(ShellCall(std::string(kFiveCommands)));
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(worker.Decide(event));
}
BENCHMARK(FiveCommandRules)->Unit(benchmark::kMicrosecond);

void LongLine(benchmark::State& state) {
  std::string line;
  for (int i = 0; std::ssize(line) < state.range(0); ++i) {
    line += fmt::format("git log -{0} | grep -v old > out{0}.txt; make -j4 && rm -f {0}.o\n", i);
  }
  Measure(state, ShellCall(line));
  state.SetComplexityN(state.range(0));
}
BENCHMARK(LongLine)
    ->RangeMultiplier(10)
    ->Range(1000, 1'000'000)
    ->Complexity(benchmark::oN)
    ->Unit(benchmark::kMicrosecond);

// What every start of `exec`, and every call of `guard`, pays.
void LoadAndCompile(benchmark::State& state, const char* name) {
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(
        Policy::Compile(Must(profile::Load({.names = {name}}, {})), {.root = "/work"}));
  }
}
BENCHMARK_CAPTURE(LoadAndCompile, exec, "exec")->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(LoadAndCompile, claude, "claude")->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace cordon::policy
