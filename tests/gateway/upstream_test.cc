// Finding and reaching the provider, and what happens when it misbehaves.
#include <poll.h>

#include <atomic>

#include "gateway/endpoint.h"
#include "gateway_test.h"

namespace cordon::test {
namespace {

class Upstreams : public GatewayTest {
 protected:
  Upstreams() { upstream.AlwaysRespond(200, MessageUsing(1, 1)); }

  void AnswerWithBytes(const std::string& bytes) {
    upstream.Handle([bytes](const HttpMessage&, Peer& peer) {
      peer.Send(bytes);
      peer.Close();
    });
  }

  void Trust(const Certificate& certificate) {
    Put(files / "ca.pem", certificate.pem);
    environment["CORDON_CA_FILE"] = files / "ca.pem";
  }

  // A made-up token whose claims are given in base64.
  void LogInToChatGpt(const std::string& claims) {
    profile.harness.name = "codex";
    gateway.provider = profile::Provider::kOpenAi;
    environment = {{"HOME", files.path()}};
    const Json tokens = {{"access_token", "e30." + claims + ".signature"},
                         {"refresh_token", "made-up-refresh"},
                         {"account_id", "account-1"}};
    Put(files / ".codex/auth.json", Json{{"OPENAI_API_KEY", nullptr}, {"tokens", tokens}}.dump());
  }

  std::string PlanError() { return ErrorOf(net::PlanGateway(profile, environment, true)); }

  TempDirectory files;
};

TEST_F(Upstreams, AProvidersErrorPassesThroughAndCostsNothing) {
  upstream.Handle([](const HttpMessage&, Peer& peer) {
    peer.Respond(429, R"({"error": "slow down"})", "Retry-After: 7\r\nSet-Cookie: session\r\n");
  });
  Start();
  const HttpMessage reply = Ask();
  EXPECT_EQ(reply.Status(), 429);
  EXPECT_EQ(reply.body, R"({"error": "slow down"})");
  EXPECT_EQ(reply.Field("retry-after"), "7");
  EXPECT_EQ(reply.Field("set-cookie"), "(absent)");
  EXPECT_EQ(rig->AfterTurns(1).Charged(), 0);
}

TEST_F(Upstreams, AnErrorEventCostsTheReservationOnlyOnceTheModelHasStarted) {
  const std::string error =
      Event(R"({"type": "error", "error": {"type": "overloaded_error"}})"_json);
  upstream.AlwaysStream(error);
  Start();
  EXPECT_EQ(Ask().body, error);
  EXPECT_EQ(rig->AfterTurns(1).Charged(), 0);
  upstream.AlwaysStream(AnthropicSample().events[0] + error);
  Ask();
  EXPECT_GT(rig->AfterTurns(2).turns[1]["unmeasured_usd"], 1);
}

TEST_F(Upstreams, AFailedResponseCostsTheReservationOnlyOnceTheModelHasStarted) {
  const Sample sample = AllSamples()[1];
  const std::string failed = Event(R"({"type": "response.failed", "response":
      {"output": [], "usage": null, "error": {"code": "rate_limit_exceeded"}}})"_json);
  upstream.AlwaysStream(sample.events[0] + failed);
  Start("openai");
  rig->Post(sample.target, sample.stream_request);
  EXPECT_EQ(rig->AfterTurns(1).Charged(), 0);
  upstream.AlwaysStream(sample.events[0] + sample.events[1] + failed);
  rig->Post(sample.target, sample.stream_request);
  EXPECT_GT(rig->AfterTurns(2).turns[1]["unmeasured_usd"], 1);
}

TEST_F(Upstreams, AnEchoedKeyNeverReachesTheWorker) {
  const std::string key = kOperatorKey;
  const std::string escaped = "\\u006dade-up\\/" + key.substr(8);
  upstream.Handle([=](const HttpMessage&, Peer& peer) {
    peer.Respond(401, fmt::format(R"({{"a": "{}", "b": "{}"}})", key, escaped),
                 "Request-Id: " + key + "\r\nX-Echo: " + key + "\r\n");
  });
  Start();
  const HttpMessage reply = Ask();
  EXPECT_EQ(reply.Body(), R"({"a": "[redacted]", "b": "[redacted]"})"_json);
  EXPECT_THAT(Json(reply.fields).dump(), Not(HasSubstr("operator")));

  upstream.Handle([=](const HttpMessage&, Peer& peer) {
    peer.StartEvents();
    peer.SendChunk(": " + key.substr(0, 9));
    peer.SendChunk(key.substr(9) + "\n\n" + AnthropicSample().AllEvents());
    peer.SendChunk("");
  });
  EXPECT_THAT(Ask().body, testing::StartsWith(": [redacted]\n\n"));
}

TEST_F(Upstreams, MalformedRepliesBecomeTheProvidersServerError) {
  Start();
  for (const char* bytes : {"", "SSH-2.0-server\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n<html>",
                            "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{}",
                            "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n{}",
                            "HTTP/1.1 307 Moved\r\nLocation: http://elsewhere.test\r\n\r\n"}) {
    AnswerWithBytes(bytes);
    const HttpMessage reply = Ask();
    EXPECT_EQ(reply.Status(), 502) << bytes;
    EXPECT_EQ(reply.Body()["error"]["type"], "api_error");
  }
}

TEST_F(Upstreams, AStreamThatEndsWithItsConnectionIsWhole) {
  AnswerWithBytes("HTTP/1.0 200 OK\r\n\r\n" + AnthropicSample().AllEvents());
  Start();
  const HttpMessage reply = Ask(R"({"stream": true})");
  EXPECT_TRUE(reply.whole);
  EXPECT_EQ(reply.Field("content-type"), "text/event-stream");
  EXPECT_EQ(rig->AfterTurns(1).turns[0]["usage"]["output"], 50);
}

TEST_F(Upstreams, SilenceBecomesATimeout) {
  upstream.Handle([](const HttpMessage&, Peer& peer) { peer.AwaitClose(); });
  gateway.timeout = std::chrono::milliseconds(200);
  Start();
  // The same limit applies to the worker, which on a busy machine may be the slow one.
  EXPECT_TRUE(Eventually([&] {
    Peer worker = rig->Connect();
    worker.Post("/v1/messages", R"({"model": "m"})");
    const auto reply = worker.Read();
    return reply && reply->Status() == 504 && reply->Body()["error"]["type"] == "timeout_error";
  }));
}

TEST_F(Upstreams, AWorkerThatDoesNotReadHoldsUpTheUpstream) {
  const auto stalled = std::make_shared<std::atomic<bool>>();
  upstream.Handle([stalled](const HttpMessage&, Peer& peer) {
    peer.StartEvents();
    const std::string comment = ":" + std::string(4000, 'x') + "\n\n";
    pollfd room{.fd = peer.fd(), .events = POLLOUT};
    // Socket buffers hold some megabytes. A gateway that read on would take all of these.
    for (int sent = 0; sent < 16'000 && !*stalled; ++sent) {
      *stalled = ::poll(&room, 1, 300) == 0;
      if (!*stalled) peer.SendChunk(comment);
    }
  });
  Start();
  Peer worker = rig->Connect();
  worker.Post("/v1/messages", R"({"model": "m"})");
  EXPECT_TRUE(Eventually([&] { return stalled->load(); }));
}

TEST_F(Upstreams, AnEndlessEventIsCutOff) {
  upstream.Handle([](const HttpMessage&, Peer& peer) {
    peer.StartEvents();
    while (peer.SendChunk(std::string(1 << 20, 'x'))) {
    }
  });
  Start();
  EXPECT_THAT(Ask().body, HasSubstr("an event of more than"));
}

TEST_F(Upstreams, AConnectionIsKeptUntilTheUpstreamClosesIt) {
  Start();
  for (std::size_t turns = 1; turns <= 3; ++turns) {
    Ask();
    rig->AfterTurns(turns);
  }
  EXPECT_EQ(upstream.connections(), 1U);
  AnswerWithBytes("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\n{}");
  EXPECT_EQ(Ask().Status(), 200);
  EXPECT_EQ(Ask().Status(), 200);
}

TEST_F(Upstreams, TlsNeedsATrustedCertificateWithTheRightName) {
  const Certificate certificate("localhost");
  Upstream secure(certificate.context);
  secure.AlwaysStream(AnthropicSample().AllEvents());
  gateway.base_url = fmt::format("https://localhost:{}", secure.port());
  Start();
  EXPECT_THAT(Ask().body, HasSubstr("CORDON_CA_FILE"));

  Trust(certificate);
  gateway.base_url = fmt::format("https://127.0.0.1:{}", secure.port());
  Start();
  EXPECT_THAT(Ask().body, HasSubstr("mismatch"));
  EXPECT_THAT(secure.requests(), IsEmpty());

  gateway.base_url = fmt::format("https://localhost:{}", secure.port());
  Start();
  EXPECT_EQ(Ask().body, AnthropicSample().AllEvents());
}

TEST_F(Upstreams, TlsGoesThroughTheOperatorsProxy) {
  const Certificate certificate("model.test");
  Trust(certificate);
  // The proxy is also the far end of its own tunnel.
  upstream.Handle([context = certificate.context](const HttpMessage& request, Peer& peer) {
    if (request.start_line.starts_with("POST")) {
      peer.Respond(200, MessageUsing(1, 1));
      return;
    }
    peer.Send("HTTP/1.1 200 Connection established\r\n\r\n");
    peer.AcceptTls(context.get());
  });
  environment["HTTPS_PROXY"] = fmt::format("http://me:p%40ss@127.0.0.1:{}", upstream.port());
  gateway.base_url = "https://model.test";
  Start();
  EXPECT_EQ(Ask().Status(), 200);
  const auto requests = upstream.requests();
  EXPECT_EQ(requests.at(0).start_line, "CONNECT model.test:443 HTTP/1.1");
  EXPECT_EQ(requests.at(0).Field("proxy-authorization"), "Basic bWU6cEBzcw==");
  EXPECT_EQ(requests.at(0).Field("x-api-key"), "(absent)");
  EXPECT_EQ(requests.at(1).Field("proxy-authorization"), "(absent)");

  upstream.AlwaysRespond(407, "");
  Start();
  EXPECT_THAT(Ask().body, HasSubstr("refused a tunnel to model.test:443 with status 407"));
}

TEST_F(Upstreams, PlainHttpIsHandedToTheProxy) {
  environment["http_proxy"] = upstream.url();
  gateway.base_url = "http://model.test/a?version=1";
  Start();
  rig->Post("/v1/messages?beta=true", AnthropicSample().request);
  EXPECT_EQ(upstream.requests().at(0).start_line,
            "POST http://model.test/a/v1/messages?version=1&beta=true HTTP/1.1");
}

TEST_F(Upstreams, AClaudeSubscriptionIsABearerTokenAndItsSpendIsNotional) {
  environment = {{"CLAUDE_CODE_OAUTH_TOKEN", "made-up-token\n"}};
  Start();
  rig->Post("/v1/messages", AnthropicSample().request, "anthropic-beta: one\r\nx-api-key: x\r\n");
  const HttpMessage sent = upstream.requests().at(0);
  EXPECT_EQ(sent.Field("authorization"), "Bearer made-up-token");
  EXPECT_EQ(sent.Field("anthropic-beta"), "one,oauth-2025-04-20");
  EXPECT_EQ(sent.Field("x-api-key"), "(absent)");
  EXPECT_EQ(rig->AfterTurns(1).turns[0]["notional"], true);
}

TEST_F(Upstreams, AChatGptLoginIsOnlyReadAndGetsNoOutputLimit) {
  LogInToChatGpt("eyJleHAiOjk5OTk5OTk5OTl9");  // {"exp":9999999999}
  const std::string before = Get(files / ".codex/auth.json");
  EXPECT_EQ(Must(net::FindEndpoint(profile, environment)).Join("/responses", "").target,
            "/backend-api/codex/responses");
  profile.limits.spend_usd = 1.3;
  upstream.AlwaysRespond(200, R"({"usage": {"output_tokens": 5000}})");
  Start("openai");
  const Json request = {{"model", "m"}};
  EXPECT_EQ(rig->Post("/v1/responses", request).Status(), 200);
  EXPECT_THAT(rig->Post("/v1/responses", request).body, HasSubstr("takes no output limit"));

  const HttpMessage sent = upstream.requests().at(0);
  EXPECT_EQ(sent.Body(), request);
  EXPECT_EQ(sent.Field("authorization"), "Bearer " + plan.secrets.at(0));
  EXPECT_EQ(sent.Field("chatgpt-account-id"), "account-1");
  EXPECT_EQ(Get(files / ".codex/auth.json"), before);
}

TEST_F(Upstreams, AChatGptLoginIsRefusedWhenExpiredOrAimedElsewhere) {
  LogInToChatGpt("eyJleHAiOjF9");  // {"exp":1}
  EXPECT_THAT(PlanError(), HasSubstr("has expired: run `codex login`"));
  LogInToChatGpt("e30");
  environment["OPENAI_BASE_URL"] = "https://reseller.test/v1";
  EXPECT_THAT(PlanError(), HasSubstr("is not for https://reseller.test"));
}

TEST_F(Upstreams, WithNoCredentialTheMessageNamesTheCommand) {
  environment = {{"HOME", files.path()}};
  for (const auto& [harness, provider, command] :
       {std::tuple("claude", profile::Provider::kAnthropic, "`claude setup-token`"),
        std::tuple("codex", profile::Provider::kOpenAi, "`codex login`"),
        std::tuple("", profile::Provider::kGemini, "`export GEMINI_API_KEY=...`")}) {
    profile.harness.name = harness;
    gateway.provider = provider;
    EXPECT_THAT(PlanError(), HasSubstr(command));
  }
  gateway.key_env = "OUR_KEY";
  EXPECT_THAT(PlanError(), HasSubstr("`export OUR_KEY=...`"));
}

TEST_F(Upstreams, BadSettingsAreRefusedBeforeAnythingRuns) {
  profile.limits.spend_usd = 1;
  EXPECT_THAT(PlanError(), HasSubstr("a spend cap needs model traffic to pass the gateway"));
  gateway.provider = profile::Provider::kAnthropic;
  gateway.redact = {"("};
  EXPECT_THAT(PlanError(), HasSubstr("pattern 1 of [gateway] redact"));
  environment["CORDON_CA_FILE"] = files / "missing.pem";
  EXPECT_THAT(PlanError(), HasSubstr("CORDON_CA_FILE: "));
  environment["ANTHROPIC_API_KEY"] = "a\r\nx-injected: b";
  EXPECT_THAT(PlanError(), HasSubstr("ANTHROPIC_API_KEY holds a character"));
  environment["ANTHROPIC_BASE_URL"] = "model.test";
  EXPECT_THAT(PlanError(), HasSubstr("ANTHROPIC_BASE_URL: the URL does not start with"));
}

}  // namespace
}  // namespace cordon::test
