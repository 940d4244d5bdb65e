// What holds alike for all four wire formats.
#include <semaphore>

#include "gateway_test.h"

namespace cordon::test {
namespace {

constexpr double kSampleCost = (100 * 1 + 1000 * 0.1 + 50 * 10) / 1e6;

class EachFormat : public GatewayTest, public testing::WithParamInterface<int> {
 protected:
  void Start() { GatewayTest::Start(sample.provider); }
  HttpMessage AskWhole() { return rig->Post(sample.target, sample.request); }
  HttpMessage AskStream() { return rig->Post(sample.stream_target, sample.stream_request); }

  void ExpectSampleOnRecord() {
    const Json turn = rig->AfterTurns(1).turns[0];
    EXPECT_EQ(turn["end"], "complete");
    EXPECT_EQ(turn["format"], sample.format);
    EXPECT_EQ(turn["answered_by"], "m-1");
    EXPECT_EQ(turn["call_ids"], Json::array({"call_1"}));
    EXPECT_EQ(turn["usage"], R"({"input": 100, "cache_read": 1000, "cache_write": 0,
                                 "output": 50, "reasoning": 20})"_json);
    EXPECT_NEAR(turn["spend_usd"], kSampleCost, 1e-12);
    EXPECT_EQ(turn["unmeasured_usd"], 0);
    EXPECT_EQ(turn["response"][Json::json_pointer(sample.text)], "hello");
    EXPECT_EQ(RebuildRequest({turn}, 0), LastForwarded());
  }

  void ExpectChargedItsReservation() {
    const Told told = rig->AfterTurns(1);
    EXPECT_EQ(told.turns[0]["end"], "cut");
    EXPECT_EQ(told.turns[0]["spend_usd"], 0);
    EXPECT_GT(told.turns[0]["unmeasured_usd"], 1.28);
    EXPECT_EQ(told.turns[0]["unmeasured_usd"], told.decisions[0].event.input["reserved_usd"]);
  }

  const Sample sample = AllSamples()[GetParam()];
};

INSTANTIATE_TEST_SUITE_P(Gateway, EachFormat, testing::Range(0, 4),
                         [](const auto& row) { return AllSamples()[row.param].format; });

TEST_P(EachFormat, SendsTheOperatorsCredentialAndNeverTheWorkers) {
  upstream.AlwaysRespond(200, sample.reply.dump());
  Start();
  const char* mark = sample.target.find('?') == std::string::npos ? "?" : "&";
  rig->Post(sample.target + mark + "key=workers", sample.request,
            "Authorization: Bearer workers\r\nX-Api-Key: workers\r\nX-Goog-Api-Key: workers\r\n"
            "Api-Key: workers\r\nCookie: workers\r\nOpenAI-Organization: workers\r\n"
            "User-Agent: harness\r\n");

  const HttpMessage sent = upstream.requests().at(0);
  const std::string path = sample.target.substr(sample.provider == "openai" ? 3 : 0);
  EXPECT_EQ(sent.start_line, "POST /prefix" + path + " HTTP/1.1");
  EXPECT_THAT(Json(sent.fields).dump(), Not(HasSubstr("workers")));
  EXPECT_EQ(sent.Field("user-agent"), "harness");
  if (sample.provider == "openai") {
    EXPECT_EQ(sent.Field("authorization"), std::string("Bearer ") + kOperatorKey);
  } else {
    EXPECT_EQ(sent.Field(sample.provider == "gemini" ? "x-goog-api-key" : "x-api-key"),
              kOperatorKey);
  }
  EXPECT_EQ(sent.Body(), sample.request);
}

TEST_P(EachFormat, MetersAndKeepsAWholeReply) {
  upstream.AlwaysRespond(200, sample.reply.dump());
  Start();
  EXPECT_EQ(AskWhole().body, sample.reply.dump());
  ExpectSampleOnRecord();
}

TEST_P(EachFormat, MetersAStreamThatComesAByteAtATime) {
  upstream.Handle([&](const HttpMessage&, Peer& peer) {
    peer.StartEvents();
    for (const char& byte : sample.AllEvents()) peer.SendChunk({&byte, 1});
    peer.SendChunk("");
  });
  Start();
  const HttpMessage reply = AskStream();
  EXPECT_EQ(reply.body, sample.AllEvents());
  EXPECT_TRUE(reply.whole);
  ExpectSampleOnRecord();
}

TEST_P(EachFormat, HoldsBackNoEvent) {
  const auto seen = std::make_shared<std::counting_semaphore<>>(0);
  upstream.Handle([events = sample.events, seen](const HttpMessage&, Peer& peer) {
    peer.StartEvents();
    for (const std::string& event : events) {
      peer.SendChunk(event);
      if (!seen->try_acquire_for(std::chrono::minutes(1))) {
        peer.Close();
        return;
      }
    }
    peer.SendChunk("");
  });
  Start();
  Peer worker = rig->Connect();
  worker.Post(sample.stream_target, sample.stream_request.dump());
  ASSERT_TRUE(worker.ReadHead());
  for (const std::string& event : sample.events) {
    ASSERT_EQ(worker.ReadChunk(), event);
    seen->release();
  }
  EXPECT_EQ(worker.ReadChunk(), "");
}

TEST_P(EachFormat, AStreamCutShortEndsInAnErrorAndIsChargedItsReservation) {
  const std::string start = sample.events[0] + sample.events[1];
  upstream.Handle([start](const HttpMessage&, Peer& peer) {
    peer.StartEvents();
    peer.SendChunk(start + "data: {\"half");
    peer.Close();
  });
  Start();
  const HttpMessage reply = AskStream();
  EXPECT_FALSE(reply.whole);
  ASSERT_THAT(reply.body, testing::StartsWith(start));
  const Json last = Json::parse(reply.body.substr(reply.body.rfind("data: ") + 6));
  EXPECT_THAT(last.value("response", last)["error"]["message"], HasSubstr("closed before"));
  ExpectChargedItsReservation();
}

TEST_P(EachFormat, AStreamThatEndsTidilyButEarlyIsCutToo) {
  upstream.AlwaysStream(sample.events[0] + sample.events[1]);
  Start();
  EXPECT_THAT(AskStream().body, HasSubstr("ended before the reply did"));
  ExpectChargedItsReservation();
}

TEST_P(EachFormat, AMalformedEventEndsTheStream) {
  upstream.AlwaysStream(sample.events[0] + "data: {junk\n\n" + sample.AllEvents());
  Start();
  const HttpMessage reply = AskStream();
  EXPECT_THAT(reply.body, testing::AllOf(HasSubstr("not JSON"), Not(HasSubstr("junk"))));
  ExpectChargedItsReservation();
}

TEST_P(EachFormat, AnUpstreamThatIsDownIsAServerErrorAndCostsNothing) {
  auto stopped = std::make_unique<Upstream>();
  gateway.base_url = stopped->url();
  Start();
  stopped.reset();
  const HttpMessage reply = AskStream();
  EXPECT_EQ(reply.Status(), sample.format == "gemini" ? 503 : 502);
  EXPECT_THAT(reply.Body()["error"]["message"], HasSubstr("Connection refused"));
  EXPECT_EQ(rig->AfterTurns(1).turns[0]["end"], "not_sent");
  EXPECT_EQ(rig->told().Charged(), 0);
}

TEST_P(EachFormat, LowersTheOutputLimitToWhatRemains) {
  upstream.AlwaysRespond(200, sample.reply.dump());
  profile.limits.spend_usd = 0.1;
  Start();
  EXPECT_EQ(AskWhole().Status(), 200);
  const int limit = LastForwarded()[Json::json_pointer(sample.limit)];
  EXPECT_GT(limit, 9'800);
  EXPECT_LT(limit, 10'000);
  const Json input = rig->told().decisions.at(0).event.input;
  EXPECT_LE(input["reserved_usd"], 0.1);
  EXPECT_EQ(input["changes"][0]["field"], sample.limit);
  EXPECT_EQ(input["changes"][0]["to"], limit);
}

TEST_P(EachFormat, AtTheCapAnswersWithWhatEndsTheHarnessAtOnce) {
  profile.limits.spend_usd = 0.0001;
  Start();
  const HttpMessage reply = AskStream();
  EXPECT_EQ(reply.Status(), sample.provider == "openai" ? 429 : 402);
  if (sample.provider == "openai") {
    EXPECT_EQ(reply.Body()["error"]["code"], "insufficient_quota");
  }
  EXPECT_EQ(LastOpinion().stop, policy::Stop::kSpendCap);
  EXPECT_THAT(upstream.requests(), IsEmpty());
}

TEST_P(EachFormat, RefusesAModelThatIsNotListed) {
  gateway.models = {"other-*"};
  Start();
  EXPECT_THAT(AskWhole().body, HasSubstr("does not allow the model m;"));
  EXPECT_EQ(LastOpinion().remedy, R"([gateway] models = ["m"])");
  EXPECT_THAT(upstream.requests(), IsEmpty());
}

}  // namespace
}  // namespace cordon::test
