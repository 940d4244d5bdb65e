// What passes through the gateway.
#include <array>

#include "fuzz/targets/targets.h"
#include "gateway/event_stream.h"
#include "gateway/json_text.h"
#include "gateway/ledger.h"

namespace cordon::fuzz {
namespace {

const net::GatewaySettings& CappedSettings() {
  static const net::GatewaySettings kSettings{
      .profile = {.provider_tools = {"code_execution"},
                  .prices = {{.model = "m", .input = 1, .output = 10}}},
      .cap = 0.1,
      .redactor = net::Redactor::Compile(std::array<std::string, 1>{"key-[0-9]+"}).value()};
  return kSettings;
}

// The turn for a body that is posted to `target`, if it would be forwarded.
std::unique_ptr<net::Turn> Admit(net::Ledger& ledger, std::string_view target,
                                 std::string_view body) {
  using enum profile::Provider;
  for (const profile::Provider provider : {kAnthropic, kOpenAi, kGemini}) {
    const std::optional<net::Route> route = net::FindRoute(provider, "POST", target);
    if (!route) continue;
    auto turn = ledger.Examine(*route, body);
    if (!turn || !ledger.Reserve(**turn).value_or(false)) break;
    (*turn)->decision = 1;
    return *std::move(turn);
  }
  return nullptr;
}

}  // namespace

void JsonText(std::string_view input) {
  const Result<net::Node> node = net::ParseNode(input);
  const Result<Json> other = ParseJson(input);
  if (!node) {
    // The other library skips a byte-order mark, ends at a NUL, and rounds a tiny number to zero.
    const bool lenient = input.starts_with('\xef') || input.find('\0') != std::string_view::npos ||
                         node.error().message.find("out of range") != std::string::npos;
    Require(!other || lenient, "valid JSON is read");
    return;
  }
  const std::string text = net::Serialize(*node);
  Require(other && ParseJson(text).value() == *other, "another library reads the same value");
  Require(net::Serialize(net::ParseNode(text).value()) == text, "a value has one spelling");
}

void ModelRequest(std::string_view input) {
  const auto [target, body] = FirstLine(input);
  net::Ledger ledger(CappedSettings(), {});
  const std::unique_ptr<net::Turn> turn = Admit(ledger, target, body);
  if (!turn) return;
  Require(turn->text == net::Serialize(turn->draft.body), "what is sent is what was judged");
  Require(turn->reservation.usd >= 0 && turn->reservation.usd <= *CappedSettings().cap + 1e-9,
          "a reservation is within the cap");
  turn->route.format->ran_tools(turn->draft.body);
  Dump(ledger.Describe(*turn));
  Dump(ledger.Settle(*turn).fields);
}

void EventStream(std::string_view input) {
  const auto [target, stream] = FirstLine(input);
  net::Ledger ledger(CappedSettings(), {});
  const std::unique_ptr<net::Turn> turn = Admit(ledger, target, R"({"model": "m"})");
  if (!turn) return;

  constexpr std::size_t kStep = 11;
  net::EventSplitter splitter;
  std::string passed;
  for (std::size_t at = 0; at < stream.size(); at += kStep) {
    splitter.Add(stream.substr(at, kStep));
    while (const std::optional<std::string_view> event = splitter.Next()) {
      passed += *event;
      const Result<net::Node> data = net::ParseNode(net::EventData(*event));
      if (data && !data->is_primitive()) turn->route.format->absorb(*data, turn->reply);
    }
  }
  Require(passed == stream.substr(0, stream.size() - splitter.pending()), "no byte is lost");
  turn->end = net::TurnEnd::kComplete;
  Dump(ledger.Settle(*turn).fields);
  Require(ledger.budget().charged() >= 0, "no reply earns money");
}

}  // namespace cordon::fuzz
