// What the gateway adds to the first byte of the reply to a 200 kB request: one client in a sandbox
// and outside, and a server on loopback. The journal's sync is included.
#include <algorithm>
#include <iterator>
#include <sstream>

#include <benchmark/benchmark.h>

#include "cordon/base/subprocess.h"
#include "gateway/fixture/samples.h"
#include "gateway/fixture/upstream.h"
#include "support/files.h"
#include "support/locations.h"

namespace cordon::test {
namespace {

constexpr int kRequests = 200;

// JSON's escapes are what parsing and writing a body cost, and code is full of them.
constexpr std::string_view kProse =
    "The model is told what the worker has done so far, and asked what is next. ";
constexpr std::string_view kCode = "  if (name == \"a line of code\") return Call(name, 1);\n";

std::string LongRequest(std::string_view line) {
  Json request = AnthropicSample().stream_request;
  request["model"] = "claude-sonnet-4-5";
  while (request.dump().size() < 200'000) {
    std::string text = std::to_string(request["messages"].size());
    while (text.size() < 2000) text += line;
    const Json block = {{"type", "text"}, {"text", text}};
    request["messages"].push_back({{"role", "user"}, {"content", Json::array({block})}});
  }
  return request.dump();
}

std::string TimeRequests(std::string_view line, std::vector<std::string> prefix) {
  const TempDirectory scratch;
  // On a real disk, where a sync has a cost.
  const TempDirectory state(BuildDirectory());
  Upstream upstream;
  upstream.AlwaysStream(AnthropicSample().AllEvents());
  Put(scratch / "work/request.json", LongRequest(line));
  Put(scratch / "work/first_byte.py", Get(SourceDirectory() / "bench/first_byte.py"));
  Put(scratch / "gateway.toml", "gateway.provider = 'anthropic'\n");
  prefix.insert(prefix.end(),
                {"python3", "first_byte.py", "request.json", std::to_string(kRequests)});
  return Must(RunSubprocess({.argv = prefix,
                             .environment = {{"PATH", "/usr/bin:/bin"},
                                             {"HOME", scratch / "home"},
                                             {"CORDON_STATE_DIR", state.path()},
                                             {"ANTHROPIC_BASE_URL", upstream.url()},
                                             {"ANTHROPIC_API_KEY", "made-up-key"}},
                             .directory = scratch / "work"}))
      .out;
}

enum class Way { kDirect, kGateway, kCapped };

void FirstByte(benchmark::State& state, Way way, std::string_view line) {
  std::vector<std::string> prefix;
  if (way != Way::kDirect) prefix = {CordonProgram(), "exec", "-p", "../gateway.toml", "--"};
  if (way == Way::kCapped) prefix.insert(prefix.end() - 1, {"--spend", "1000"});
  std::istringstream report(TimeRequests(line, prefix));
  std::vector<double> seconds{std::istream_iterator<double>(report), {}};
  if (seconds.size() != kRequests) {
    state.SkipWithError("a request failed");
    return;
  }
  auto next = seconds.begin();
  for ([[maybe_unused]] auto _ : state) state.SetIterationTime(*next++);
  std::ranges::sort(seconds);
  state.counters["median_ms"] = 1e3 * seconds[kRequests / 2];
  state.counters["min_ms"] = 1e3 * seconds.front();
}

void EachRequest(benchmark::internal::Benchmark* timed) {
  timed->Iterations(kRequests)->UseManualTime();
}

BENCHMARK_CAPTURE(FirstByte, prose_direct, Way::kDirect, kProse)->Apply(EachRequest);
BENCHMARK_CAPTURE(FirstByte, prose_gateway, Way::kGateway, kProse)->Apply(EachRequest);
BENCHMARK_CAPTURE(FirstByte, prose_capped, Way::kCapped, kProse)->Apply(EachRequest);
BENCHMARK_CAPTURE(FirstByte, code_direct, Way::kDirect, kCode)->Apply(EachRequest);
BENCHMARK_CAPTURE(FirstByte, code_gateway, Way::kGateway, kCode)->Apply(EachRequest);
BENCHMARK_CAPTURE(FirstByte, code_capped, Way::kCapped, kCode)->Apply(EachRequest);

}  // namespace
}  // namespace cordon::test
