#include "internet.h"

namespace cordon::test {
namespace {

class Refusals : public Internet {
 protected:
  // The script reaches a server with no sandbox, and none under the allow list.
  Finished ExpectRefused(const Words& options, const std::string& script) {
    const std::string before = servers->out();
    const Finished finished = Inside(script, options);
    EXPECT_NE(finished.exit_code, 0) << finished;
    EXPECT_EQ(servers->out(), before) << script;
    EXPECT_EQ(Outside(script).exit_code, 0) << script;
    EXPECT_TRUE(Eventually([&] { return servers->out() != before; }));
    return finished;
  }

  const Words allowed = {"--allow", "allowed.test"};
};

TEST_F(Refusals, WithNoListANameIsRecordedOnceWithTheLineThatAllowsIt) {
  const Finished finished =
      ExpectRefused({}, "curl -sf other.test/page || curl -sf other.test/page");
  EXPECT_THAT(finished.err, HasSubstr(R"(allow = ["other.test"])"));
  EXPECT_EQ(NetworkDecisions("deny").size(), 1);
  EXPECT_FALSE(Records("repeated").empty());
  EXPECT_EQ(Inside("ls /sys/class/net 2>/dev/null | grep -c eth; grep -c eth /proc/net/dev").out,
            "0\n0\n");
}

TEST_F(Refusals, AnotherNameIsRefusedByDnsAndByTheProxy) {
  ExpectRefused(allowed, "curl -sf other.test/page");
  EXPECT_EQ(NetworkDecisions("deny").at(0)["tool"], "resolve");
  ExpectRefused(allowed, "curl -sf --cacert ca.pem https://other.test/page");
  EXPECT_EQ(NetworkDecisions("deny").at(0)["input"], Json({{"host", "other.test"}, {"port", 443}}));
}

TEST_F(Refusals, NoQueryLeavesForANameThatIsNotAllowed) {
  ExpectRefused(allowed, "getent hosts secret.data.test; test -z \"$CORDON_RUN\"");
  const std::string profile = SaveProfile(
      "[network]\nallow = ['*.wild.test']\n[[rule]]\nid = 'no'\nverdict = 'deny'\nhost = "
      "'no.wild.test'");
  ExpectRefused({"-p", profile}, "curl -s no.wild.test; test -z \"$CORDON_RUN\"");
  EXPECT_EQ(NetworkDecisions("deny").at(0)["rule"], "no");
}

TEST_F(Refusals, AnAllowedAddressDoesNotOpenItsOtherNames) {
  ExpectRefused(allowed, "curl -sf -H 'Host: other.test' allowed.test/page");
  EXPECT_EQ(NetworkDecisions("deny").at(0)["hosts"], Json({"other.test"}));
  for (const char* proxy : {"", "--noproxy '*'"}) {
    ExpectRefused(allowed, fmt::format("curl -sf {} --cacert ca.pem --connect-to ::allowed.test: "
                                       "https://other.test/page",
                                       proxy));
    EXPECT_EQ(NetworkDecisions("deny").at(0)["rule"], "host-name");
  }
}

TEST_F(Refusals, AnotherPortOfAnAllowedHost) {
  const Finished finished =
      ExpectRefused({"--allow", "allowed.test:2222"}, "curl -sf allowed.test/page");
  EXPECT_THAT(finished.err, HasSubstr(R"(allow = ["allowed.test"])"));
}

TEST_F(Refusals, AConnectionThatNamesNoHostNeedsItsPortListed) {
  const std::string nameless = "curl -sf -0 -H Host: allowed.test/page";
  EXPECT_THAT(ExpectRefused(allowed, nameless).err, HasSubstr(R"(allow = ["allowed.test:80"])"));
  EXPECT_EQ(Allowing({"allowed.test:80"}, nameless).out, "the page\n");
}

TEST_F(Refusals, AWildcardDoesNotReachLoopback) {
  ExpectRefused({"--allow", "*.wild.test"}, "curl -sf inner.wild.test/page");
  EXPECT_THAT(Dump(NetworkDecisions("deny").at(0)), HasSubstr("public addresses only"));
}

TEST_F(Refusals, TheProxyDoesNotReachAnAddressThatIsNotListed) {
  ExpectRefused(allowed, "curl -sf --noproxy '' -p -x \"$HTTPS_PROXY\" 127.0.0.1/page");
  EXPECT_EQ(NetworkDecisions("deny").at(0)["input"]["host"], "127.0.0.1");
}

TEST_F(Refusals, AnAllowDoesNotOutliveTheStateThatItReliedOn) {
  const std::string profile = SaveProfile(R"(
    network.allow = ["allowed.test"]
    rule = [{ command = "cat secret", set.tainted = true },
            { id = "tainted", verdict = "deny", host = "*", state.tainted = true }])");
  const Finished finished = Inside(R"(curl -sf allowed.test/page
    echo '{"hook_event_name": "PreToolUse", "tool_name": "Bash",
           "tool_input": {"command": "cat secret"}}' | "$CORDON_HOOK" claude >/dev/null
    curl -sf allowed.test/page)",
                                   {"-p", profile});
  EXPECT_EQ(finished.out, "the page\n") << finished;
  EXPECT_EQ(NetworkDecisions("deny").at(0)["rule"], "tainted");
}

TEST_F(Refusals, AnAllowDoesNotLastIntoTheGracePeriod) {
  const std::string script =
      "trap 'curl -sf allowed.test/page; exit' TERM; curl -sf allowed.test/page; sleep 600 & wait";
  const std::string profile =
      SaveProfile("network.allow = ['allowed.test']\ncontainment.grace = '1m'");
  Background run(CordonCommand({"exec", "-p", profile, "--", "sh", "-c", script}));
  ASSERT_TRUE(run.AwaitOutput("the page")) << run.err();
  EXPECT_EQ(Cordon({"stop", "last"}).exit_code, 0);
  EXPECT_EQ(run.Wait().out, "the page\n");
  EXPECT_THAT(Dump(NetworkDecisions("deny").at(0)), HasSubstr("the run is ending"));
}

TEST_F(Refusals, ABadEntryIsRefusedWithItsLine) {
  const Finished finished =
      Inside("true", {"-p", SaveProfile("[network]\n\nallow = ['https://a.test/']")});
  EXPECT_EQ(finished.exit_code, 125);
  EXPECT_THAT(finished.err, HasSubstr(".toml:3"));
}

}  // namespace
}  // namespace cordon::test
