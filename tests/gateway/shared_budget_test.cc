#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>

#include "gateway/budget.h"
#include "gateway_test.h"

namespace cordon::test {
namespace {

net::SharedSpend SpendOf(const net::SharedBudget& budget) {
  const net::SharedAccount onlooker(budget, Must(net::OpenSharedLedger(budget)));
  return Must(onlooker.Survey(std::chrono::system_clock::now()));
}

class SharedBudgets : public testing::Test {
 protected:
  static net::SharedAccount AccountIn(const net::SharedBudget& budget) {
    return {budget, Must(net::OpenSharedLedger(budget))};
  }
  static net::Budget RunUnder(const std::vector<net::SharedBudget>& budgets,
                              std::optional<double> cap = {}) {
    std::vector<net::SharedAccount> accounts;
    std::ranges::transform(budgets, std::back_inserter(accounts), AccountIn);
    return net::Budget(cap, std::move(accounts));
  }
  static net::Demand Costing(double usd) { return {.input_usd = usd, .wanted = 1, .least = 1}; }
  static bool MustWait(const tl::expected<net::Reservation, net::Shortfall>& outcome) {
    return !outcome && !outcome.error().exhausted && !outcome.error().failure;
  }
  net::SharedSpend Spent() const { return SpendOf(pot); }

  TempDirectory state;
  net::SharedBudget pot{.name = "the pot", .ledger = state / "budgets/pot", .usd = 1};
};

TEST_F(SharedBudgets, ARunWaitsForAnothersReservationAndIsRefusedOnlyForSpend) {
  net::Budget first = RunUnder({pot});
  net::Budget second = RunUnder({pot});
  const net::Reservation held = first.Reserve(Costing(0.75)).value();
  EXPECT_TRUE(MustWait(second.Reserve(Costing(0.5))));
  EXPECT_EQ(Spent().reserved_usd, 0.75);

  first.Settle(held, 0.25);
  second.Settle(second.Reserve(Costing(0.5)).value(), 0.5);
  const net::Balance balance = first.Reserve(Costing(0.5)).error().exhausted.value();
  EXPECT_EQ(balance.name, "the pot");
  EXPECT_EQ(balance.charged, 0.75);
}

TEST_F(SharedBudgets, NobodyWaitsInVainOrForEver) {
  net::Budget suspended = RunUnder({pot});
  suspended.Settle(suspended.Reserve(Costing(0.5)).value(), 0.5);
  ASSERT_TRUE(suspended.Reserve(Costing(0.25)));
  net::Budget other = RunUnder({pot});
  EXPECT_TRUE(other.Reserve(Costing(0.75)).error().exhausted);
  net::Demand demand{.usd_per_token = 1.0 / 1024, .wanted = 1000, .least = 1};
  EXPECT_TRUE(MustWait(other.Reserve(demand)));
  demand.patient = false;
  EXPECT_EQ(other.Reserve(demand).value().tokens, 256);
}

TEST_F(GatewayTest, ARequestThatTheRunsEndKeepsFromBeingSentCostsASharedBudgetNothing) {
  const TempDirectory state;
  const net::SharedBudget pot{.ledger = state / "pot", .usd = 10};
  gateway.provider = profile::Provider::kAnthropic;
  gateway.base_url = upstream.url();
  rig.emplace(Must(net::PlanGateway(profile, environment, false, {pot})));
  rig->With([](net::Gateway& running) { running.Open(); });
  rig->HoldVerdicts();
  Peer worker = rig->Connect();
  worker.Post("/v1/messages", R"({"model": "m", "max_tokens": 100})");
  ASSERT_TRUE(Eventually([&] { return !rig->told().decisions.empty(); }));
  EXPECT_GT(SpendOf(pot).reserved_usd, 0);
  rig->With([](net::Gateway& running) { running.Close(); });
  rig.reset();
  EXPECT_EQ(SpendOf(pot).charged_usd, 0);
  EXPECT_EQ(SpendOf(pot).reserved_usd, 0);
}

TEST_F(SharedBudgets, WhatADeadRunHadReservedIsChargedOnceAndItsSeatIsUsedAgain) {
  EXPECT_EQ(Spent().charged_usd, 0);
  for (int run = 1; run <= 4; ++run) {
    ASSERT_TRUE(RunUnder({pot}).Reserve(Costing(0.25)));
    EXPECT_EQ(Spent().charged_usd, run * 0.25);
    EXPECT_EQ(Spent().reserved_usd, 0);
  }
  EXPECT_TRUE(RunUnder({pot}).Reserve(Costing(0.25)).error().exhausted);
  EXPECT_EQ(Get(pot.ledger).size(), sizeof(net::SharedAccount::Entry));
}

TEST_F(SharedBudgets, TheTightestOfSeveralDecidesAndAllAreCharged) {
  const net::SharedBudget small{.name = "small", .ledger = state / "small", .usd = 0.125};
  net::Budget run = RunUnder({pot, small}, 0.5);
  const net::Reservation granted =
      run.Reserve({.usd_per_token = 1.0 / 1024, .wanted = 1000, .least = 1}).value();
  EXPECT_EQ(granted.tokens, 128);
  run.Settle(granted, 0.125);
  EXPECT_EQ(Spent().charged_usd, 0.125);
  EXPECT_EQ(run.Reserve(Costing(0.01)).error().exhausted->name, "small");
  EXPECT_EQ(Spent().reserved_usd, 0);
}

TEST_F(SharedBudgets, ADayStartsFromNothingButTheRequestsInFlight) {
  pot.daily = true;
  const Time evening = ParseTime("2030-05-01T23:59:59Z").value();
  const Time morning = evening + std::chrono::seconds(1);
  net::SharedAccount alive = AccountIn(pot);
  Must(alive.Post(0.5, 0.125, evening));
  Must(AccountIn(pot).Post(0.25, 0.0625, evening));
  EXPECT_EQ(Must(alive.Survey(evening)).charged_usd, 0.8125);
  EXPECT_EQ(Must(alive.Survey(morning)).charged_usd, 0.0625);
  EXPECT_EQ(Must(alive.Survey(morning + std::chrono::days(1))).charged_usd, 0);
  EXPECT_EQ(Must(AccountIn(pot).Survey(morning)).reserved_usd, 0.125);

  Must(alive.Post(0.125, 0, morning));
  Must(AccountIn(pot).Post(0, 0, morning));
  EXPECT_EQ(Must(alive.Survey(morning)).charged_usd, 0.1875);
  // Setting the clock back frees nothing.
  Must(alive.Post(0, 0, evening));
  EXPECT_EQ(Must(alive.Survey(evening)).charged_usd, 0.1875);
}

TEST_F(SharedBudgets, ADamagedLedgerIsRefusedAndNotReadAsEmpty) {
  net::Budget run = RunUnder({pot});
  run.Settle(run.Reserve(Costing(0.5)).value(), 0.5);
  std::string flipped = Get(pot.ledger);
  flipped[14] ^= 1;
  for (const std::string& content : {flipped, flipped.substr(1), std::string(1 << 20, '\0')}) {
    Put(pot.ledger, content);
    EXPECT_THAT(ErrorOf(net::OpenSharedLedger(pot)), HasSubstr("is damaged; remove"));
    EXPECT_TRUE(run.Reserve(Costing(0.1)).error().failure);
  }
}

TEST_F(SharedBudgets, TwoHundredProcessesNeverPassItThoughSomeAreKilled) {
  constexpr int kRuns = 200;
  constexpr double kCent = 1.0 / 128;
  pot.usd = 2000 * kCent;
  auto* billed = static_cast<std::atomic<int>*>(
      ::mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  Pipe start = Must(MakePipe());
  std::vector<pid_t> runs;
  for (unsigned seed = 0; seed < kRuns; ++seed) {
    runs.push_back(::fork());
    if (runs.back() != 0) continue;
    start.write.Reset();
    std::ignore = ReadAll(start.read.get(), 1);
    std::minstd_rand random(seed + 1);
    net::Budget budget = RunUnder({pot});
    for (auto granted = budget.Reserve(Costing(4 * kCent)); granted || MustWait(granted);
         granted = budget.Reserve(Costing(4 * kCent))) {
      ::usleep(granted ? 2000 : static_cast<useconds_t>(50'000 + random() % 100'000));
      if (!granted) continue;
      const auto cents = static_cast<int>(1 + random() % 4);
      *billed += cents;
      if (random() % 50 == 0) ::raise(SIGKILL);
      budget.Settle(*granted, cents * kCent);
    }
    ::_exit(0);
  }
  start.write.Reset();
  int killed = 0;
  for (const pid_t run : runs) {
    int status = 0;
    ASSERT_EQ(::waitpid(run, &status, 0), run);
    killed += WIFSIGNALED(status) ? 1 : 0;
  }
  const double charged = Spent().charged_usd / kCent;
  EXPECT_GT(killed, 0);
  EXPECT_LE(charged, 2000);
  EXPECT_GT(charged, 2000 - 4);
  EXPECT_GE(charged, billed->load());
  EXPECT_LE(charged, billed->load() + 3 * killed);
  ::munmap(billed, sizeof(int));
}

TEST_F(SharedBudgets, OnlyAHarnessNeedsAGatewayToBeOfferedOne) {
  profile::Profile profile;
  EXPECT_FALSE(Must(net::PlanGateway(profile, {}, false, {pot})).enabled());
  profile.harness.name = "direct";
  EXPECT_THAT(ErrorOf(net::PlanGateway(profile, {}, false, {pot})),
              HasSubstr("a shared budget needs model traffic to pass the gateway"));
}

}  // namespace
}  // namespace cordon::test
