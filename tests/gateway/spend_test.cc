#include <atomic>
#include <random>
#include <thread>

#include "gateway/budget.h"
#include "gateway/prices.h"
#include "gateway_test.h"

namespace cordon::test {
namespace {

class Spend : public GatewayTest {
 protected:
  // Bills each request for all that it allows.
  void BeGreedy() {
    upstream.Handle([](const HttpMessage& request, Peer& peer) {
      const auto input = static_cast<int>(request.body.size());
      const int output = request.Body()["max_tokens"];
      billed_microdollars += input + 10 * output;
      peer.Respond(200, MessageUsing(input, output, "max_tokens"));
    });
  }

  // Answers nothing until `released` is set.
  void HoldReplies() {
    upstream.Handle([](const HttpMessage&, Peer& peer) {
      Eventually([] { return released.load(); });
      peer.Respond(200, MessageUsing(10, 10));
    });
  }

  Peer Send(int max_tokens) {
    Peer worker = rig->Connect();
    worker.Post("/v1/messages", Json{{"model", "m"}, {"max_tokens", max_tokens}}.dump());
    return worker;
  }

  bool UpstreamGets(std::size_t count) {
    return Eventually([&] { return upstream.requests().size() == count; });
  }
  double LastReserved() { return rig->told().decisions.back().event.input["reserved_usd"]; }
  bool CutShort() {
    bool cut = false;
    rig->With([&](const net::Gateway& running) { cut = running.LastReplyCutShort(); });
    return cut;
  }

  // Static, since the upstream's threads outlive this part of the fixture.
  static inline std::atomic<bool> released;
  static inline std::atomic<int> billed_microdollars;
  void SetUp() override {
    released = false;
    billed_microdollars = 0;
  }
};

TEST_F(Spend, TheCapHoldsAgainstParallelRequestsThatUseAllTheyMay) {
  profile.limits.spend_usd = 1;
  BeGreedy();
  Start();
  std::vector<std::jthread> workers(8);
  for (auto& worker : workers) {
    worker = std::jthread([this] {
      while (Ask(R"({"max_tokens": 7000})").Status() == 200) {
      }
    });
  }
  workers.clear();
  EXPECT_LE(billed_microdollars, 1'000'000);
  EXPECT_GT(billed_microdollars, 998'000);
  EXPECT_NEAR(rig->told().Charged(), billed_microdollars / 1e6, 1e-9);
}

TEST_F(Spend, WhileTheBudgetIsAmpleRequestsDoNotWaitForEachOther) {
  profile.limits.spend_usd = 3;
  HoldReplies();
  Start();
  std::vector<Peer> workers;
  while (workers.size() < 6) workers.push_back(Send(128'000));
  EXPECT_TRUE(UpstreamGets(6));
  released = true;
  for (Peer& worker : workers) EXPECT_EQ(worker.Read()->Status(), 200);
}

TEST_F(Spend, NearTheEndARequestWaitsAndIsNotRefused) {
  profile.limits.spend_usd = 0.1;
  HoldReplies();
  Start();
  Peer first = Send(9000);
  ASSERT_TRUE(UpstreamGets(1));
  Peer second = Send(9000);
  // A refusal on a later connection shows that the gateway has got as far as the second request.
  EXPECT_EQ(rig->Post("/elsewhere", {}).Status(), 404);
  EXPECT_THAT(rig->told().decisions, SizeIs(2));

  released = true;
  EXPECT_EQ(first.Read()->Status(), 200);
  EXPECT_EQ(second.Read()->Status(), 200);
  EXPECT_EQ(LastForwarded()["max_tokens"], 9000);
}

TEST_F(Spend, AThinkingBudgetStaysValidUnderALoweredLimit) {
  const char* thinking = R"({"thinking": {"type": "enabled", "budget_tokens": 30000}})";
  profile.limits.spend_usd = 0.02;
  upstream.AlwaysRespond(200, MessageUsing(1, 1000));
  Start();
  EXPECT_EQ(Ask(thinking).Status(), 200);
  EXPECT_GE(LastForwarded()["thinking"]["budget_tokens"], 1024);
  EXPECT_LT(LastForwarded()["thinking"]["budget_tokens"], LastForwarded()["max_tokens"]);
  EXPECT_EQ(Ask(thinking).Status(), 402);
}

TEST_F(Spend, EveryChoiceIsReservedFor) {
  profile.limits.spend_usd = 0.1;
  upstream.AlwaysRespond(200, AllSamples()[2].reply.dump());
  Start("openai");
  rig->Post("/v1/chat/completions", R"({"model": "m", "n": 10, "max_tokens": 5000})"_json);
  EXPECT_LT(LastForwarded()["max_tokens"], 1000);
  EXPECT_FALSE(LastForwarded().contains("max_completion_tokens"));
}

TEST_F(Spend, OnlyALimitThatCordonLoweredCutsAReplyShort) {
  profile.limits.spend_usd = 0.1;
  BeGreedy();
  Start();
  Ask(R"({"max_tokens": 100})");
  rig->AfterTurns(1);
  EXPECT_FALSE(CutShort());
  Ask();
  EXPECT_EQ(rig->AfterTurns(2).turns[1]["cut_by_cap"], true);
  EXPECT_TRUE(CutShort());
}

TEST_F(Spend, AnUpstreamThatBillsPastItsLimitStopsTheRunAtOnce) {
  profile.limits.spend_usd = 0.1;
  upstream.AlwaysRespond(200, MessageUsing(1, 1'000'000));
  Start();
  Ask();
  EXPECT_EQ(rig->AfterTurns(1).stops.at(0).code, journal::CauseCode::kSpendCap);
}

TEST_F(Spend, AModelWithNoPriceIsRefusedByNameOnlyUnderACap) {
  upstream.AlwaysRespond(200, MessageUsing(1, 1));
  Start();
  EXPECT_EQ(Ask(R"({"model": "mystery"})").Status(), 200);
  EXPECT_EQ(rig->AfterTurns(1).turns[0]["priced"], false);

  profile.limits.spend_usd = 100;
  Start();
  EXPECT_THAT(Ask(R"({"model": "mystery"})").body, HasSubstr("mystery has no price"));
  EXPECT_THAT(Ask(R"({"speed": "ludicrous"})").body, HasSubstr("no price with this `speed`"));
  EXPECT_THAT(upstream.requests(), SizeIs(1));
}

TEST_F(Spend, TheWorkerHangingUpEndsTheUpstreamsRequestAndCostsTheReservation) {
  upstream.Handle([](const HttpMessage&, Peer& peer) {
    peer.AwaitClose();
    released = true;
  });
  Start();
  Peer worker = Send(1000);
  ASSERT_TRUE(UpstreamGets(1));
  worker.Close();
  EXPECT_EQ(rig->AfterTurns(1).turns[0]["unmeasured_usd"], LastReserved());
  EXPECT_TRUE(Eventually([] { return released.load(); }));
}

TEST_F(Spend, ClosingRecordsWhatIsInFlight) {
  upstream.Handle([](const HttpMessage&, Peer& peer) { peer.AwaitClose(); });
  Start();
  const Peer worker = Send(1000);
  ASSERT_TRUE(UpstreamGets(1));
  rig->With([](net::Gateway& running) { running.Close(); });
  EXPECT_EQ(rig->told().turns.at(0)["unmeasured_usd"], LastReserved());
}

TEST_F(Spend, WhatTheProviderHasCountedIsNotReservedByItsSizeAgain) {
  profile.limits.spend_usd = 100;
  upstream.AlwaysRespond(200, MessageUsing(25'000, 1));
  Start();
  Json request = {{"model", "m"}, {"max_tokens", 1}};
  const auto reserved_tokens = [&] {
    const std::size_t turns = rig->told().turns.size();
    rig->Post("/v1/messages", request);
    rig->AfterTurns(turns + 1);
    return LastReserved() * 1e6;
  };
  Json& block = request["messages"][0]["content"][0];
  block = {{"text", std::string(100'000, 'x')}, {"cache_control", {{"type", "ephemeral"}}}};
  EXPECT_GT(reserved_tokens(), 100'000);

  block.erase("cache_control");
  request["messages"].push_back({{"content", std::string(5000, 'y')}});
  EXPECT_THAT(reserved_tokens(), testing::AllOf(testing::Gt(30'000), testing::Lt(32'000)));

  request["messages"][0]["content"][0]["text"] = std::string(100'000, 'z');
  EXPECT_GT(reserved_tokens(), 105'000);
}

TEST_F(Spend, ContentIsReservedByItsKindWhereSizeSaysNothing) {
  upstream.AlwaysRespond(200, MessageUsing(1, 1));
  Start();
  const auto reserved_tokens = [&](const char* type, std::size_t size) {
    Json request = {{"model", "m"}, {"max_tokens", 1}};
    request["messages"][0]["content"][0] = {
        {"type", type}, {"source", {{"type", "base64"}, {"data", std::string(size, 'A')}}}};
    rig->Post("/v1/messages", request);
    return LastReserved() * 1e6;
  };
  EXPECT_GT(reserved_tokens("image", 100), 5'000);
  EXPECT_LT(reserved_tokens("image", 500'000), 7'000);
  EXPECT_GT(reserved_tokens("document", 100), 1'000'000);
}

TEST_F(Spend, AContinuedConversationIsReservedFor) {
  const Sample sample = AllSamples()[1];
  upstream.AlwaysRespond(200, sample.reply.dump());
  Start("openai");
  rig->Post(sample.target, R"({"model": "m"})"_json);
  rig->AfterTurns(1);
  const double alone = LastReserved();
  rig->Post(sample.target, R"({"model": "m", "previous_response_id": "r1"})"_json);
  EXPECT_GT(LastReserved(), alone + 1150 / 1e6);
}

TEST_F(Spend, LongCacheWritesAndCompactionAreBilled) {
  upstream.AlwaysRespond(200, R"({"stop_reason": "end_turn", "usage": {
      "input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 3000,
      "cache_creation": {"ephemeral_1h_input_tokens": 1000},
      "iterations": [{"type": "compaction", "input_tokens": 100, "output_tokens": 10},
                     {"type": "message", "input_tokens": 7}]}})");
  Start();
  Ask(R"({"model": "claude-haiku-4-5-20251001"})");
  EXPECT_NEAR(rig->AfterTurns(1).Charged(), (2000 * 1.25 + 1000 * 2 + 100 + 10 * 5) / 1e6, 1e-12);
}

TEST(Prices, AProfilesMostSpecificEntryComesBeforeTheShippedOnes) {
  const std::vector<profile::Price> prices = {{"claude-opus-*", 2, 2}, {"claude-*", 1, 1}};
  EXPECT_EQ(net::FindTariff(prices, "claude-opus-5")->input, 2);
  EXPECT_EQ(net::FindTariff(prices, "claude-haiku-4-5")->max_output, 64'000U);
  EXPECT_EQ(net::FindTariff({}, "claude-opus-5")->input, 5);
  EXPECT_EQ(net::FindTariff({}, "gpt-4o-2024-11-20")->input, 2.5);
  EXPECT_FALSE(net::FindTariff({}, "gpt-5.5-pro"))
      << "a dearer model must not pass for its sibling";
}

TEST(Prices, ALongPromptAndAFastTierRaiseTheWholeRequest) {
  const net::Tariff tariff = *net::FindTariff({}, "gpt-6.3-astra");
  EXPECT_DOUBLE_EQ(tariff.Cost({.input = 272'000, .output = 1000}, {}), 0.272 * 8 + 0.04);
  EXPECT_DOUBLE_EQ(tariff.Cost({.input = 300'000, .output = 1000}, {}), 0.3 * 16 + 0.06);
  EXPECT_DOUBLE_EQ(tariff.Cost({.output = 1000}, {.fast = true}), 0.08);
}

TEST(Budget, NoOrderOfReservationsAndSettlementsPassesTheCap) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&random](int limit) { return static_cast<int>(random() % limit); };
    const double cap = below(500) / 100.0;
    net::Budget budget(cap);
    std::vector<net::Reservation> open;
    for (int step = 0; step < 30; ++step) {
      const std::uint64_t wanted = 1 + below(128'000);
      const net::Demand demand{below(100) / 1e3, below(50) / 1e6, wanted,
                               std::min<std::uint64_t>(wanted, 1025)};
      if (const auto granted = budget.Reserve(demand)) {
        ASSERT_TRUE(granted->tokens >= demand.least && granted->tokens <= wanted) << seed;
        open.push_back(*granted);
      }
      double committed = budget.charged();
      for (const auto& reservation : open) committed += reservation.usd;
      ASSERT_LE(committed, cap + 1e-9) << seed;
      if (open.empty() || below(2) == 0) continue;
      budget.Settle(open.front(), open.front().usd * below(5) / 4);
      open.erase(open.begin());
    }
  }
}

}  // namespace
}  // namespace cordon::test
