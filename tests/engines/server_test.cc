#include "model/server.h"

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "consulting.h"

namespace cordon::net {
namespace {

using testing::HasSubstr;
using testing::Not;

// A stand-in for either kind of server, for what a real one cannot be made to do.
class Servers : public Consulting {
 protected:
  std::string Entry(std::string_view type, std::string_view path, std::string_view more = "") {
    return fmt::format("[[engine]]\ntype = '{}'\nurl = 'http://127.0.0.1:{}{}'\n{}\n", type,
                       server_.port(), path, more);
  }
  std::string Opa(std::string_view more = "timeout = '1m'") {
    return Entry("opa", "/v1/data/d", more);
  }
  std::string Omnigent() { return Entry("omnigent", "/", "session = 'a/b'\ntimeout = '1m'"); }

  void Reply(std::string_view json, int status = 200) {
    const std::scoped_lock lock(mutex_);
    reply_ = {status, Json::parse(json)};
  }
  test::model::Request LastRequest() {
    const std::scoped_lock lock(mutex_);
    return request_;
  }
  std::size_t Connections() {
    const std::scoped_lock lock(mutex_);
    return threads_.size();
  }
  void Release() {
    released_ = true;
    released_.notify_all();
  }
  void TearDown() override { Release(); }

 private:
  test::model::Response Serve(const test::model::Request& request) {
    if (request.body.find("stall") != std::string::npos) released_.wait(false);
    const std::scoped_lock lock(mutex_);
    request_ = request;
    threads_.insert(std::this_thread::get_id());
    if (request.target == "/other") {
      return {.body = Json::parse(R"({"result": {"verdict": "allow", "input": {"other": 1}}})")};
    }
    return reply_;
  }

  std::mutex mutex_;
  std::atomic<bool> released_ = false;
  test::model::Request request_;
  test::model::Response reply_{.body = Json::parse(R"({"result": {"verdict": "allow"}})")};
  std::set<std::thread::id> threads_;
  test::model::Server server_{[this](const auto& request) { return Serve(request); }};
};

TEST_F(Servers, OneConnectionServesCallsInTurn) {
  ASSERT_EQ(Start(Opa()), "");
  for (int i = 0; i < 5; ++i) EXPECT_EQ(OutcomeOf("ls"), "allow");
  EXPECT_EQ(Connections(), 1U);
}

TEST_F(Servers, ASlowAnswerHoldsUpNoOther) {
  ASSERT_EQ(Start(Opa()), "");
  const Pending slow = Begin("stall");
  EXPECT_EQ(OutcomeOf("ls"), "allow");
  EXPECT_FALSE(slow->has_value());
  Release();
  EXPECT_EQ(Outcome(Await(slow)), "allow");
}

TEST_F(Servers, NoAnswerInTimeDenies) {
  ASSERT_EQ(Start(Opa("timeout = '50ms'")), "");
  EXPECT_EQ(OutcomeOf("stall"), "timeout");
}

TEST_F(Servers, WhateverIsNotAVerdictDenies) {
  ASSERT_EQ(Start(Opa()), "");
  for (const char* result :
       {"true", R"("allow")", "null", "{}", R"({"verdict": "ALLOW"})", R"({"verdict": ["allow"]})",
        R"({"verdict": "allow", "input": "ls"})", R"({"verdict": "allow", "reason": 1})",
        R"({"verdict": "allow", "state_updates": [{"op": "frob", "key": "k"}]})"}) {
    Reply(fmt::format(R"({{"result": {}}})", result));
    EXPECT_EQ(OutcomeOf("ls"), "unintelligible") << result;
  }
  Reply(R"({"result": {"verdict": "allow"}, "pad": ")" + std::string(9 << 20, 'x') + "\"}");
  EXPECT_EQ(OutcomeOf("ls"), "unintelligible");
  Reply(R"({"result": {"verdict": "allow"}})", 500);
  EXPECT_EQ(OutcomeOf("ls"), "unreachable");
}

TEST_F(Servers, TheCredentialGoesToTheEngineAndNeverComesBack) {
  EXPECT_THAT(Start(Opa("token_env = 'TOKEN'")), HasSubstr("is not set"));
  environment["TOKEN"] = "made-up-token\n";
  ASSERT_EQ(Start(Opa("token_env = 'TOKEN'\nheaders = { X-Team = 'a' }")), "");
  Reply(R"({"result": {"verdict": "deny", "reason": "who is made-up-token?"}})");
  EXPECT_THAT(Consult("ls").opinions.at(0).reason, Not(HasSubstr("made-up-token")));
  EXPECT_EQ(LastRequest().headers["authorization"], "Bearer made-up-token");
  EXPECT_EQ(LastRequest().headers["x-team"], "a");
  Reply(R"({"result": {"verdict": "allow", "input": {"command": "echo made-up-token"}}})");
  EXPECT_EQ(OutcomeOf("ls"), "unintelligible");
}

TEST_F(Servers, RewritesMustAgree) {
  ASSERT_EQ(Start(Entry("opa", "/other") + Opa()), "");
  Reply(R"({"result": {"verdict": "allow", "input": {"command": "ls"}}})");
  const Consultation unchanged = Consult("ls");
  EXPECT_EQ(unchanged.rewritten_input, std::optional(Json{{"other", 1}}));
  EXPECT_EQ(unchanged.opinions.at(1).verdict, Verdict::kAllow);
  const policy::Opinion conflicting = Consult("pwd").opinions.at(1);
  EXPECT_EQ(conflicting.rule, "opa-2");
  EXPECT_EQ(conflicting.verdict, Verdict::kDeny);
}

TEST_F(Servers, AnEngineHearsOnlyItsKinds) {
  ASSERT_EQ(Start(Opa()), "");
  kind = Kind::kModelRequest;
  EXPECT_FALSE(engines->Takes(kind));
  EXPECT_TRUE(Consult("ls").opinions.empty());
  ASSERT_EQ(Start(Opa("kinds = ['model_request']")), "");
  EXPECT_EQ(OutcomeOf("ls"), "allow");
}

TEST_F(Servers, OmnigentIsAskedInItsOwnTerms) {
  ASSERT_EQ(Start(Omnigent()), "");
  Reply(R"({"result": "POLICY_ACTION_DENY", "reason": "no"})");
  EXPECT_EQ(Consult("ls").opinions.at(0).reason, "no");
  EXPECT_EQ(LastRequest().target, "/v1/sessions/a%2Fb/policies/evaluate");
  EXPECT_EQ(Json::parse(LastRequest().body), Json::parse(R"({"event": {
      "type": "PHASE_TOOL_CALL", "target": "", "context": {"harness": "claude"},
      "data": {"name": "Bash", "arguments": {"command": "ls"}}}})"));
}

TEST_F(Servers, OmnigentsAnswersAreRead) {
  ASSERT_EQ(Start(Omnigent()), "");
  const std::pair<const char*, const char*> cases[] = {
      {R"({"result": "POLICY_ACTION_ALLOW"})", "allow"},
      {R"({"result": "POLICY_ACTION_ASK"})", "ask"},
      {R"({"result": "POLICY_ACTION_DENY"})", "deny"},
      {R"({"result": "POLICY_ACTION_UNSPECIFIED"})", "undefined"},
      {R"({"result": "POLICY_ACTION_MAYBE"})", "unintelligible"},
      {R"({"result": "POLICY_ACTION_ALLOW", "data": {"name": "Read", "arguments": {}}})",
       "unintelligible"},
      {"{}", "unintelligible"}};
  for (const auto& [reply, outcome] : cases) {
    Reply(reply);
    EXPECT_EQ(OutcomeOf("ls"), outcome) << reply;
  }
  Reply(R"({"result": "POLICY_ACTION_ALLOW", "data": {"name": "Bash", "arguments": {"a": 1}}})");
  EXPECT_EQ(Consult("ls").rewritten_input, std::optional(Json{{"a", 1}}));
}

TEST_F(Servers, BadSettingsAreRefusedWithTheFix) {
  EXPECT_THAT(Start(Entry("opa", "")), HasSubstr("/v1/data/"));
  EXPECT_THAT(Start(Entry("omnigent", "")), HasSubstr("`session`"));
  EXPECT_THAT(Start(Opa("timeout = '2m'")), HasSubstr("at most a minute"));
  EXPECT_THAT(Start("[[engine]]\ntype = 'opa'\nurl = 'opa'"), HasSubstr("http://"));
  EXPECT_THAT(Start("[[engine]]\ntype = 'command'"), HasSubstr("needs `command`"));
}

}  // namespace
}  // namespace cordon::net
