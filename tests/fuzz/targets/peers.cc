// What other programs say to Cordon: an MCP client, and a policy engine.
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cordon/base/text.h"
#include "cordon/policy/state.h"
#include "engines/omnigent.h"
#include "fuzz/targets/targets.h"
#include "mcp/catalog.h"
#include "mcp/protocol.h"

namespace cordon::fuzz {
namespace {

// The real catalog, with nothing behind it. A wait is answered when the session ends.
class IdleTools final : public crew::ToolBox {
 public:
  std::string Instructions() const override { return ""; }
  Json List() const override {
    static const Json kCatalog =
        crew::Catalog(std::array{crew::Choice{"exec", std::make_shared<profile::Profile>()}});
    return kCatalog;
  }
  void Call(std::string_view tool, const Json& arguments, const Json& id, Reply reply) override {
    if (const Status valid = crew::CheckArguments(List(), tool, arguments); !valid) {
      reply(Failure(valid.error()));
    } else if (tool == "wait_worker") {
      waits_.emplace_back(id, std::move(reply));
    } else {
      reply(Json::object());
    }
  }
  void Cancel(const Json& id) override {
    std::erase_if(waits_, [&](const auto& wait) { return wait.first == id; });
  }

  void EndWaits() {
    for (const auto& [id, reply] : std::exchange(waits_, {})) reply(Json::object());
  }

 private:
  std::vector<std::pair<Json, Reply>> waits_;
};

void CheckReply(const Json& reply) {
  Require(StringMember(reply, "jsonrpc") == "2.0" &&
              reply.contains("result") != reply.contains("error"),
          "a reply is a result or an error");
}

}  // namespace

std::string McpRepliesTo(std::string_view requests) {
  const Fd in = MemoryFile(requests).value();
  const Fd out = MemoryFile().value();
  crew::Outbox outbox(out.get());
  IdleTools tools;
  crew::McpConnection connection(in.get(), outbox, tools);
  while (connection.open()) connection.Read();
  tools.EndWaits();
  ::lseek(out.get(), 0, SEEK_SET);
  return ReadAll(out.get(), std::string::npos).value();
}

void McpStream(std::string_view input) {
  const std::string replies = McpRepliesTo(input);
  RequireInert(replies);
  for (const std::string_view line : Split(replies, '\n')) {
    if (line.empty()) continue;
    const Json message = ParseJson(line).value();
    std::ranges::for_each(message.is_array() ? message : Json::array({message}), CheckReply);
  }
}

void EngineReply(std::string_view input) {
  namespace engines = net::engines;
  const Result<Json> reply = ParseJson(input);
  if (!reply) return;
  const engines::Answer answer = engines::ReadAnswer(*reply);
  Require(answer.opinion.verdict != Verdict::kAllow || Member(*reply, "verdict") == "allow",
          "only an engine's word allows");
  Require(engines::ReadOmnigentReply(*reply, "Bash").opinion.verdict != Verdict::kAllow ||
              AsciiLower(StringMember(*reply, "result")) == "policy_action_allow",
          "only Omnigent's word allows");
  policy::State state;
  for (int round = 0; round < 2; ++round) policy::Apply(state, answer.opinion.changes, true);
  for (const auto& entry : state.items()) {
    Require(!entry.key().starts_with(kOwnStatePrefix), "Cordon's own state is out of reach");
  }
}

}  // namespace cordon::fuzz
