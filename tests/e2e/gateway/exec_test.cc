// Anyone's own agent under `cordon exec`, here played by curl.
#include <unistd.h>

#include <csignal>

#include <gmock/gmock.h>

#include "gateway/fixture/samples.h"
#include "gateway/fixture/upstream.h"
#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kOwnAgentKey = "made-up-key-7be1d04c";
// Prints the reply. The model costs a dollar for a million tokens in, and ten out.
constexpr const char* kAskModel =
    R"(curl -sS -H "x-api-key: $ANTHROPIC_API_KEY" "$ANTHROPIC_BASE_URL/v1/messages")"
    R"( -d '{"model": "m", "max_tokens": 4000, "messages": [{"content": "hi"}]}')";

class OwnAgent : public Workspace {
 protected:
  OwnAgent() {
    environment["ANTHROPIC_BASE_URL"] = upstream.url();
    environment["ANTHROPIC_API_KEY"] = kOwnAgentKey;
    upstream.AlwaysStream(AnthropicSample().AllEvents());
  }

  Words Options(const std::string& toml = "") {
    const std::string price = "[[price]]\nmodel = 'm'\ninput = 1\noutput = 10\ncache_read = 1\n";
    return {"-p", "exec", "-p", SaveProfile(price + "[gateway]\nprovider = 'anthropic'\n" + toml)};
  }

  Subprocess AskCommand(const std::string& toml = "") {
    Words arguments = Options(toml);
    arguments.insert(arguments.begin(), "exec");
    arguments.insert(arguments.end(), {"--", "sh", "-c", kAskModel});
    return CordonCommand(arguments);
  }

  // Asks the model from a host whose files in /etc are replaced, in a mount namespace of its own.
  Finished AskOnHostWith(const std::map<std::string, std::string>& files) {
    std::string script;
    for (const auto& [target, content] : files) {
      const Path source = scratch / Path(target).filename();
      Put(source, content);
      script += fmt::format("mount --bind {} {} && ", source, target);
    }
    Subprocess command = AskCommand();
    Words prefix = {"unshare", "--mount", "sh", "-c", script + "exec \"$@\"", "sh"};
    if (::geteuid() != 0) {
      prefix.insert(prefix.begin() + 1, {"--map-current-user", "--keep-caps"});
      prefix.insert(prefix.end(), {"setpriv", "--inh-caps=-all", "--ambient-caps=-all"});
    }
    command.argv.insert(command.argv.begin(), prefix.begin(), prefix.end());
    return Must(RunSubprocess(command));
  }

  Upstream upstream;
};

TEST_F(OwnAgent, ReachesTheModelWithAKeyThatItNeverSees) {
  const std::string look = "env; cat /proc/*/environ /proc/*/cmdline 2>/dev/null; ";
  EXPECT_THAT(Outside("env").out, HasSubstr(kOwnAgentKey));
  const Finished run = Inside(look + kAskModel, Options());
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_THAT(run.out, HasSubstr(AnthropicSample().AllEvents()));
  EXPECT_THAT(run.out, Not(HasSubstr(kOwnAgentKey)));
  EXPECT_EQ(upstream.requests().at(0).Field("x-api-key"), kOwnAgentKey);

  EXPECT_THAT(Get(LastJournal()), Not(HasSubstr(kOwnAgentKey)));
  EXPECT_EQ(RebuildRequest(Records("model_turn"), 0), upstream.requests()[0].Body());
  EXPECT_NEAR(RunEnded()["spend_usd"], 0.0016, 1e-9);
}

TEST_F(OwnAgent, DoesNotStartWithNoKey) {
  environment.erase("ANTHROPIC_API_KEY");
  const Finished run = Inside("touch started", Options());
  EXPECT_EQ(run.exit_code, 125);
  EXPECT_THAT(run.err, HasSubstr("`export ANTHROPIC_API_KEY=...`"));
  EXPECT_FALSE(std::filesystem::exists(worktree / "started"));
}

TEST_F(OwnAgent, IsStoppedAtTheCapAndItsWorkLands) {
  upstream.Handle([](const HttpMessage& request, Peer& peer) {
    peer.Respond(200, MessageUsing(80, request.Body()["max_tokens"], "max_tokens"));
  });
  const std::string script = fmt::format(
      "git commit -q --allow-empty -m early; for i in 1 2 3; do while {} ; do :; done & done; wait",
      kAskModel);
  const Finished run = Inside(script, Options("[limits]\nspend_usd = 0.25"));
  EXPECT_EQ(run.exit_code, 123) << run;
  EXPECT_EQ(RunEnded()["cause"]["code"], "spend_cap");
  EXPECT_LE(RunEnded()["spend_usd"], 0.25);
  EXPECT_GT(RunEnded()["spend_usd"], 0.245);
  EXPECT_EQ(Sh("git log -1 --format=%s work"), "early");
}

TEST_F(OwnAgent, HasNotCompletedWhenItsLastReplyWasCutShort) {
  upstream.AlwaysRespond(200, MessageUsing(1, 100, "max_tokens"));
  EXPECT_EQ(Inside(kAskModel, Options("[limits]\nspend_usd = 1")).exit_code, 0);
  EXPECT_EQ(Inside(kAskModel, Options("[limits]\nspend_usd = 0.01")).exit_code, 123);
  EXPECT_EQ(RunEnded()["cause"]["code"], "spend_cap");
}

TEST_F(OwnAgent, IsChargedARequestThatWasInFlightWhenTheSupervisorDied) {
  upstream.Handle([](const HttpMessage&, Peer& peer) { peer.AwaitClose(); });
  Background run(AskCommand());
  ASSERT_TRUE(Eventually([&] { return !upstream.requests().empty(); })) << run.err();
  run.Signal(SIGKILL);
  run.Wait();
  ASSERT_TRUE(
      Eventually([&] { return Get(LastJournal()).find("\"run_ended\"") != std::string::npos; }));
  EXPECT_GT(RunEnded()["spend_usd"], 0.04);
}

TEST_F(OwnAgent, SharesADailyBudgetWithLaterRunsThatNameIt) {
  upstream.AlwaysRespond(200, MessageUsing(0, 4000));
  const auto ask_under = [&](const std::string& budget) {
    Words options = Options();
    options.insert(options.end(), {"--daily-budget", budget});
    return Inside(kAskModel, options);
  };
  EXPECT_EQ(ask_under("night=0.081").exit_code, 0);
  EXPECT_THAT(Dump(Records("run_started").at(0)["overrides"]), HasSubstr(R"({"night":0.081})"));
  EXPECT_EQ(ask_under("night=0.081").exit_code, 0);
  const Finished third = ask_under("night=0.081");
  EXPECT_EQ(third.exit_code, 123);
  EXPECT_THAT(third.err, HasSubstr(R"(the daily budget "night" of $0.081 is reached: $0.0800)"));
  EXPECT_THAT(third.err, HasSubstr("daily_usd.night = 0.09"));
  EXPECT_EQ(upstream.requests().size(), 2);
  EXPECT_EQ(ask_under("other=0.081").exit_code, 0);

  for (const char* bad : {"night", "night=much", "../night=1", "=1", "night=-1"}) {
    EXPECT_EQ(ask_under(bad).exit_code, 125) << bad;
  }
  EXPECT_THAT(Inside("true", Options("[limits]\ndaily_usd = 5")).err, HasSubstr("needs a name"));
  Put(state / "budgets/daily-night", "junk");
  const Finished damaged = ask_under("night=1");
  EXPECT_EQ(damaged.exit_code, 125);
  EXPECT_THAT(damaged.err, HasSubstr("is damaged"));
}

TEST_F(OwnAgent, WaitsForAnotherRunsRequestAndGetsWhatIsLeftWhenThatRunDies) {
  upstream.Handle([](const HttpMessage& request, Peer& peer) {
    if (request.Body()["max_tokens"] == 4000) {
      peer.AwaitClose();
    } else {
      peer.Respond(200, MessageUsing(1, 1));
    }
  });
  const std::string budget = "[limits]\ndaily_usd.night = 0.06";
  Background holder(AskCommand(budget));
  ASSERT_TRUE(Eventually([&] { return !upstream.requests().empty(); })) << holder.err();
  cwd = checkout;
  Subprocess command = AskCommand(budget);
  command.argv.back() += " -v";
  Background waiter(command);
  ASSERT_TRUE(Eventually([&] { return waiter.err().find("bytes data") != std::string::npos; }));
  EXPECT_EQ(upstream.requests().size(), 1);

  holder.Signal(SIGKILL);
  const Finished waited = waiter.Wait();
  EXPECT_EQ(waited.exit_code, 0) << waited;
  EXPECT_LT(upstream.requests().at(1).Body()["max_tokens"], 2000);
}

TEST_F(OwnAgent, ReachesATlsServerByANameAndACaThatOnlyTheHostKnows) {
  const Certificate certificate("model.test");
  Upstream secure(certificate.context);
  secure.AlwaysStream(AnthropicSample().AllEvents());
  environment["ANTHROPIC_BASE_URL"] = fmt::format("https://model.test:{}", secure.port());
  const std::pair<std::string, std::string> hosts = {"/etc/hosts", "127.0.0.1 model.test\n"};

  EXPECT_THAT(AskOnHostWith({hosts}).out, HasSubstr("is not trusted"));
  EXPECT_THAT(secure.requests(), testing::IsEmpty());

  const Finished run =
      AskOnHostWith({hosts, {"/etc/ssl/certs/ca-certificates.crt", certificate.pem}});
  EXPECT_EQ(run.out, AnthropicSample().AllEvents()) << run;

  Put(home / "company.pem", certificate.pem);
  environment["CORDON_CA_FILE"] = home / "company.pem";
  EXPECT_EQ(AskOnHostWith({hosts}).out, AnthropicSample().AllEvents());
}

}  // namespace
}  // namespace cordon::test
