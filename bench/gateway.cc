// What the gateway adds to a 200 kB request: curl in a sandbox against curl outside, to a server on
// loopback whose whole reply comes at once. The journal's sync is included.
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

std::string LongRequest() {
  Json request = AnthropicSample().stream_request;
  request["model"] = "claude-sonnet-4-5";
  while (request.dump().size() < 200'000) {
    std::string text = std::to_string(request["messages"].size());
    while (text.size() < 2000) text += "  if (name == \"a line of code\") return Call(name, 1);\n";
    const Json block = {{"type", "text"}, {"text", text}};
    request["messages"].push_back({{"role", "user"}, {"content", Json::array({block})}});
  }
  return request.dump();
}

// One curl, on one connection, with a pause between requests as between a model's turns.
std::string TimeRequests(std::vector<std::string> prefix) {
  const TempDirectory scratch;
  // On a real disk, where a sync has a cost.
  const TempDirectory state(BuildDirectory());
  Upstream upstream;
  upstream.AlwaysStream(AnthropicSample().AllEvents());
  Put(scratch / "work/request.json", LongRequest());
  Put(scratch / "gateway.toml", "gateway.provider = 'anthropic'\nlimits.spend_usd = 1000\n");
  const std::string curl = fmt::format(
      R"(curl -fsS --rate 50/s -o /dev/null -w '%{{time_total}}\n' --data-binary @request.json )"
      R"("$ANTHROPIC_BASE_URL/v1/messages?[1-{}]")",
      kRequests);
  prefix.insert(prefix.end(), {"sh", "-c", curl});
  return Must(RunSubprocess({.argv = prefix,
                             .environment = {{"PATH", "/usr/bin:/bin"},
                                             {"HOME", scratch / "home"},
                                             {"CORDON_STATE_DIR", state.path()},
                                             {"ANTHROPIC_BASE_URL", upstream.url()},
                                             {"ANTHROPIC_API_KEY", "made-up-key"}},
                             .directory = scratch / "work"}))
      .out;
}

void ModelRequest(benchmark::State& state, const std::vector<std::string>& prefix) {
  std::istringstream report(TimeRequests(prefix));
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

BENCHMARK_CAPTURE(ModelRequest, direct, {})->Iterations(kRequests)->UseManualTime();
BENCHMARK_CAPTURE(ModelRequest, gateway,
                  {CordonProgram(), "exec", "-p", "exec", "-p", "../gateway.toml", "--"})
    ->Iterations(kRequests)
    ->UseManualTime();

}  // namespace
}  // namespace cordon::test
