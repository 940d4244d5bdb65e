#include <random>

#include "cordon/paths/glob.h"
#include "cordon/paths/wildcard.h"
#include "deciding.h"

namespace cordon::policy {
namespace {

using testing::HasSubstr;
using Rules = Deciding;

TEST_F(Rules, TheStrictestMatchWinsInAnyOrder) {
  std::vector<std::string> verdicts = {"allow", "ask", "deny"};
  do {
    std::string toml;
    for (const std::string& verdict : verdicts) {
      toml += fmt::format("[[rule]]\nid = '{0}'\nverdict = '{0}'\ncommand = 'make*'\n", verdict);
    }
    Use(toml);
    EXPECT_EQ(Ruling(Bash("make")), "deny:deny");
    EXPECT_EQ(last.others.size(), 2);
  } while (std::ranges::next_permutation(verdicts).found);
}

TEST_F(Rules, AnOpinionNamesItsRuleAndTheOperatorsComesFirst) {
  Use("\n[[rule]]\nid = 'mine'\nverdict = 'deny'\ncommand = 'git push*'\nreason = 'Use CI.'");
  EXPECT_EQ(Ruling(Bash("git push -f > /etc/x")), "deny:mine");
  EXPECT_EQ(last.deciding.reason, "Use CI.");
  EXPECT_THAT(last.deciding.source, testing::EndsWith("p.toml:2"));
  EXPECT_EQ(last.others.size(), 2);
}

TEST_F(Rules, CommandsMatchWhereverTheyRunAndNotWhereTheyAreMentioned) {
  Use("rule = [{id = 'x', verdict = 'deny', command = ['npm publish*', './bin/deploy *']}]");
  for (const char* line : {"npm publish", "a && env X=1 /usr/bin/npm 'publish' --tag b",
                           "echo $(sh -c 'npm publish')", "bin/deploy now"}) {
    EXPECT_EQ(Ruling(Bash(line)), "deny:x") << line;
  }
  EXPECT_EQ(Ruling(Bash("echo npm publish # npm publish")), "allow");
}

TEST_F(Rules, AllConditionsMustHold) {
  Use("rule = [{id = 'x', verdict = 'deny', action = 'write', path = 'db/schema.sql'},"
      "{id = 'y', verdict = 'ask', tool = 'mcp__*', input.issue.state = 'closed'}]");
  EXPECT_EQ(Ruling(Write("db/schema.sql")), "deny:x");
  EXPECT_EQ(Ruling(Bash("echo > db/schema.sql")), "deny:x");
  EXPECT_EQ(Ruling(Bash("rm -r db")), "deny:x");
  EXPECT_EQ(Ruling(Read("db/schema.sql")), "allow");
  EXPECT_EQ(Ruling(Bash("cat db/schema.sql > db/copy")), "allow");
  const Json closed = {{"issue", {{"state", "closed"}}}};
  EXPECT_EQ(Ruling(Call{.tool = "mcp__a__b", .input = closed}), "ask:y");
  EXPECT_EQ(Ruling(Call{.tool = "mcp__a__b", .input = {{"issue", 1}}}), "allow");
  EXPECT_EQ(Ruling(Call{.tool = "Other", .input = closed}), "allow");
}

TEST_F(Rules, AnExceptionCoversOnlyItsOwnCommand) {
  Use("rule = [{id = 'x', verdict = 'deny', command = 'npm *', unless.command = 'npm test'}]");
  EXPECT_EQ(Ruling(Bash("npm test")), "allow");
  EXPECT_EQ(Ruling(Bash("npm test; npm publish")), "deny:x");
}

TEST_F(Rules, UnderDefaultDenyEveryPartNeedsAVerdict) {
  Use(R"(policy.default = "deny"
rule = [{verdict = "allow", command = ["ls*", "git * status"]}, {verdict = "allow", command = "wc *"},
        {id = "make", verdict = "ask", command = "make"}, {verdict = "allow", path = "src"},
        {action = "shell", increment.lines = 1}])");
  EXPECT_EQ(Ruling(Bash("ls $X | wc -l")), "allow");
  EXPECT_EQ(Ruling(Bash("ls; make")), "ask:make");
  for (const char* line : {"ls; curl x", "ls $(curl x)", "make; curl x", "rm src/a",
                           "git $X status", "$X", "> file"}) {
    EXPECT_EQ(Ruling(Bash(line)), "deny:default") << line;
  }
  Call patch = Write("src/a");
  EXPECT_EQ(Ruling(patch), "allow");
  patch.targets.push_back({"b"});
  EXPECT_EQ(Ruling(patch), "deny:default");
  EXPECT_EQ(last.deciding.remedy, R"([[rule]] verdict = "allow", path = "b")");
  EXPECT_EQ(Ruling(Call{.tool = "Other"}, {{.verdict = Verdict::kAllow, .layer = Layer::kEngine}}),
            "deny:default");
}

TEST_F(Rules, OtherLayersEventsMeetOnlyRulesMeantForThem) {
  Use(R"(policy.default = "deny"
limits.tool_calls = 0
rule = [{verdict = "deny", tool = "*"}, {verdict = "deny", action = ["other", "fetch"]},
        {id = "host", verdict = "deny", host = "*.Example.org"}, {verdict = "allow", host = "*"},
        {id = "git", verdict = "deny", kind = "git"}])");
  const Opinion yes{.verdict = Verdict::kAllow, .layer = Layer::kEgress, .rule = "listed"};
  const Opinion no{.layer = Layer::kEgress, .rule = "unlisted"};
  const Event connection{.kind = Kind::kNetwork, .hosts = {"example.com:443"}};
  EXPECT_EQ(Ruling(connection, {yes}), "allow");
  EXPECT_EQ(last.deciding.layer, Layer::kEgress);
  EXPECT_EQ(Ruling(connection, {no}), "deny:unlisted");
  EXPECT_EQ(Ruling(Event{.kind = Kind::kNetwork, .hosts = {"a.example.org:443"}}, {yes}),
            "deny:host");
  EXPECT_EQ(Ruling(Event{.kind = Kind::kModelRequest}, {yes}), "allow");
  EXPECT_EQ(Ruling(Event{.kind = Kind::kGit}, {yes}), "deny:git");
  EXPECT_EQ(Ruling(Event{.kind = Kind::kModelRequest}), "deny:default");
}

TEST_F(Rules, HostsOfFetches) {
  scope.contained = false;
  Use("rule = [{id = 'x', verdict = 'deny', host = ['bad.example', '[::1]']}]");
  for (const char* url : {"https://BAD.example./a", "http://ok.example@bad.example:8080?x",
                          "bad.example/a", "http://[::1]:80/"}) {
    EXPECT_EQ(Ruling(Fetch(url)), "deny:x") << url;
  }
  EXPECT_EQ(Ruling(Fetch("https://ok.example/?u=http://bad.example")), "allow");
  for (const char* url : {R"(https://bad.example\@ok.example)", "https://b%61d.example",
                          "https:bad.example", "https:///bad.example"}) {
    EXPECT_EQ(Ruling(Fetch(url)), "ask:dynamic") << url;
  }
}

TEST_F(Rules, BadPatternsAreRefusedWithTheirRule) {
  for (const char* condition :
       {"command = 're:('", "path = '['", "tool = '{{absent}}'", "host = 'https://a.example/'"}) {
    const auto profile = LoadProfile(fmt::format("\n[[rule]]\nverdict = 'ask'\n{}", condition));
    EXPECT_THAT(test::ErrorOf(Policy::Compile(profile, scope)), HasSubstr("p.toml:2: "))
        << condition;
  }
}

TEST_F(Rules, TheIndexLosesNoRule) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const auto text = [&](const std::vector<std::string>& pieces) {
    std::string made = "a";
    for (std::size_t n = random() % 5; n > 0; --n) made += pieces[random() % pieces.size()];
    return made + "b";
  };
  std::vector<std::string> patterns;
  std::string toml;
  for (int i = 0; i < 200; ++i) {
    const bool of_paths = i % 2 == 1;
    patterns.push_back(of_paths ? text({"ab", "B", "*", "?", "b/a", "b/**/a", "[ab]", "é"})
                                : text({"ab", "B", "*", "?", "b a", "é"}));
    toml += fmt::format("[[rule]]\nverdict = 'deny'\n{} = '{}'\n", of_paths ? "path" : "command",
                        patterns.back());
  }
  Use(toml);
  std::size_t matches = 0;
  for (int i = 0; i < 300; ++i) {
    const std::string path = text({"ab", "B", "a", "b/a", "é"});
    const std::string command = text({"ab", "B", "a", "b a", "é"});
    std::size_t expected = 0;
    for (std::size_t rule = 0; rule < patterns.size(); ++rule) {
      expected += rule % 2 == 1 ? test::Must(paths::Glob::Compile(patterns[rule])).Covers(path)
                                : paths::MatchesWildcard(patterns[rule], command);
    }
    Call call = Bash(command);
    call.targets = {{path}};
    const std::size_t found = Ruling(call) == "allow" ? 0 : last.others.size() + 1;
    ASSERT_EQ(found, expected) << path << ", " << command;
    matches += found;
  }
  EXPECT_GT(matches, 300);
}

TEST_F(Rules, EachPartOfALongLineMeetsItsOwnRules) {
  Use(R"(policy.default = 'deny'
    rule = [{verdict = 'allow', command = ['make *', 'touch *', 'ls']},
            {id = 'secret', verdict = 'deny', path = '**/*.secret', unless.path = 'ok.secret'},
            {id = 'publish', verdict = 'deny', command = 'make publish*', unless.argument = '-n'}])");
  const std::string harmless = "make a; ls; touch b ok.secret; make publish -n; ";
  EXPECT_EQ(Ruling(Bash(harmless + harmless)), "allow");
  EXPECT_EQ(Ruling(Bash(harmless + "make publish; " + harmless)), "deny:publish");
  EXPECT_EQ(Ruling(Bash(harmless + "touch c/d.secret; " + harmless)), "deny:secret");
  EXPECT_EQ(Ruling(Bash(harmless + "maker a; " + harmless)), "deny:default");
}

TEST_F(Rules, RemovingADirectoryMeetsTheRulesThatNameIt) {
  for (const char* glob :
       {"config/prod/app.yml", "c*/p?od/*.yml", "**/prod/app.yml", "/srv/wt/config/[p]rod/x"}) {
    Use(fmt::format("rule = [{{id = 'x', verdict = 'deny', path = '{}'}}]", glob));
    EXPECT_EQ(Ruling(Bash("rm -r config/prod")), "deny:x") << glob;
    EXPECT_EQ(Ruling(Bash("rm -r config/test; mkdir config/prod")), "allow") << glob;
  }
}

TEST_F(Rules, EverythingSurvivesTheRecord) {
  Link("srv/wt/link", "real");
  Call call = Bash("cat a > link; rm -r /x; git $X; echo > ''");
  call.urls = {"https://example.com"};
  call.known_tool = false;
  const Event event = Examined(call);
  const Json recorded = ToJson(event);
  EXPECT_EQ(ToJson(test::Must(EventFromJson(recorded))), recorded);
  EXPECT_THAT(Dump(recorded),
              testing::AllOf(HasSubstr(R"("alias":"link")"), HasSubstr("dynamic_commands")));
  EXPECT_EQ(ToJson(test::Must(ScopeFromJson(ToJson(scope)))), ToJson(scope));

  const Opinion opinion{.layer = Layer::kEngine,
                        .failure = "timeout",
                        .stop = Stop::kPolicy,
                        .changes = {{Operation::kAppend, "k", 1, true}}};
  EXPECT_EQ(ToJson(test::Must(OpinionFromJson(ToJson(opinion)))), ToJson(opinion));
  EXPECT_FALSE(OpinionFromJson(Json::object()));
  EXPECT_FALSE(
      EventFromJson({{"kind", "tool_call"}, {"action", "shell"}, {"dynamic_commands", {1}}}));
}

}  // namespace
}  // namespace cordon::policy
