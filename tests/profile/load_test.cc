#include <unistd.h>

#include <gmock/gmock.h>

#include "cordon/base/sha256.h"
#include "cordon/profile/profile.h"
#include "cordon/profile/shipped.h"
#include "support/files.h"

namespace cordon::profile {
namespace {

using std::chrono_literals::operator""min;
using test::ErrorOf;
using test::Must;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Loading : public testing::Test {
 protected:
  std::string Save(const std::string& name, std::string_view toml) const {
    test::Put(home / name, toml);
    return home / name;
  }
  Result<Profile> LoadNames(std::vector<std::string> names, Json overrides = {}) const {
    return Load({std::move(names), std::move(overrides)}, {{"HOME", home.path()}});
  }
  Result<Profile> LoadText(std::string_view toml) const {
    return LoadNames({Save("p.toml", toml)});
  }
  static std::vector<std::string> Ids(const Profile& profile) {
    std::vector<std::string> ids;
    ids.reserve(profile.policy.rules.size());
    for (const Rule& rule : profile.policy.rules) ids.push_back(rule.id);
    return ids;
  }

  test::TempDirectory home;
};

TEST_F(Loading, EveryShippedProfileLoadsAndIsDescribed) {
  const auto listings = Must(ListShipped());
  ASSERT_THAT(listings, Not(IsEmpty()));
  for (const Listing& listing : listings) {
    EXPECT_THAT(listing.description, Not(IsEmpty())) << listing.name;
    const Profile profile = Must(LoadNames({listing.name}));
    EXPECT_EQ(Must(FromResolved(profile.resolved)).resolved, profile.resolved) << listing.name;
    EXPECT_THAT(profile.secrets, IsEmpty()) << listing.name;
  }
}

TEST_F(Loading, TheDefaultsCannotBeLostByAccident) {
  const Profile profile = Must(LoadText("rule = []\n[worktree]\nprotect = []\n"));
  EXPECT_THAT(profile.worktree.protect, Contains("**/.envrc"));
  EXPECT_THAT(Ids(profile), Contains("force-push"));
  EXPECT_THAT(ErrorOf(LoadText("[worktree]\nprotect = 'x'\n")),
              HasSubstr("p.toml:2: `worktree.protect` must be a list"));
  EXPECT_THAT(ErrorOf(LoadText("[[rule]]\nid = 'force-push'\nverdict = 'allow'\n")),
              HasSubstr(R"(disable = ["force-push"])"));
}

TEST_F(Loading, ListsAddUpAndWritableReplaces) {
  Save("a.toml", "worktree = {writable = ['a'], protect = ['a']}\nlimits = {time = '1m'}\n");
  const Profile profile =
      Must(LoadText("extends = 'a.toml'\nworktree = {writable = ['b'], protect = "
                    "['b']}\nlimits.processes = 9\n"));
  EXPECT_THAT(profile.worktree.writable, ElementsAre("b"));
  EXPECT_THAT(profile.worktree.protect, AllOf(Contains("a"), Contains("b")));
  EXPECT_EQ(profile.limits.time, 1min);
  EXPECT_EQ(profile.limits.processes, 9);
}

TEST_F(Loading, LaterPricesComeFirst) {
  Save("a.toml", "price = [{model = 'a', input = 1, output = 2}]");
  const Profile profile =
      Must(LoadText("extends = 'a.toml'\nprice = [{model = 'b', input = 1, output = 2}]"));
  EXPECT_EQ(profile.gateway.prices.at(0).model, "b");
  EXPECT_EQ(profile.gateway.prices.at(1).model, "a");
}

TEST_F(Loading, ASharedAncestorIsAppliedOnce) {
  Save("base.toml", "ask.mode = 'wait'");
  const Profile profile =
      Must(LoadNames({Save("a.toml", "extends = 'base.toml'\nask.mode = 'accept'"),
                      Save("b/b.toml", "extends = ['exec', '~/base.toml']")}));
  EXPECT_EQ(profile.ask.mode, AskMode::kAccept);
  EXPECT_EQ(profile.sources.size(), 5);
}

TEST_F(Loading, ACycleIsAnError) {
  Save("a.toml", "\nextends = './p.toml'");
  EXPECT_THAT(ErrorOf(LoadText("extends = 'a.toml'")),
              HasSubstr("a.toml:2: `extends` makes a cycle"));
}

TEST_F(Loading, ABareNameIsNeverAFile) {
  Save("exec", "ask.mode = 'accept'");
  Save("mine", "");
  EXPECT_EQ(Must(LoadText("extends = 'exec'")).ask.mode, AskMode::kDeny);
  EXPECT_THAT(ErrorOf(LoadText("extends = 'mine'")), HasSubstr("`./mine`"));
  EXPECT_THAT(ErrorOf(LoadNames({"exce"})), HasSubstr("the nearest is `exec`"));
}

TEST_F(Loading, DisableDropsAnInheritedRuleAndFreesItsId) {
  const Profile profile = Must(
      LoadText("policy.disable = ['force-push']\n[[rule]]\nid = 'force-push'\nverdict = 'ask'\n"));
  EXPECT_EQ(profile.policy.rules.back().verdict, Verdict::kAsk);
  EXPECT_EQ(profile.policy.rules.back().source, (home / "p.toml:2").string());
  EXPECT_EQ(Ids(Must(FromResolved(profile.resolved))), Ids(profile));
  EXPECT_THAT(ErrorOf(LoadText("policy.disable = ['force-psh']")),
              HasSubstr(R"(the nearest is "force-push")"));
}

TEST_F(Loading, OverridesComeLast) {
  const std::string path = Save("p.toml", "limits.time = '1h'");
  EXPECT_EQ(Must(LoadNames({path}, {{"limits", {{"time", "5m"}}}})).limits.time, 5min);
  EXPECT_THAT(ErrorOf(LoadNames({path}, {{"limits", {{"time", "soon"}}}})),
              HasSubstr("the command line: `limits.time`"));
}

TEST_F(Loading, SourcesNameEachFileWithItsOwnerAndDigest) {
  const Profile profile = Must(LoadText("# nothing\n"));
  ASSERT_EQ(profile.sources.size(), 2);
  EXPECT_EQ(profile.sources[0].path, "shipped:defaults");
  EXPECT_EQ(profile.sources[1].owner, ::geteuid());
  EXPECT_EQ(profile.sources[1].sha256, Sha256Hex("# nothing\n"));
}

TEST_F(Loading, AFileAsPeopleSaveItMeansWhatTheCleanOneDoes) {
  const Profile profile =
      Must(LoadText("\xEF\xBB\xBF[worktree]\r\nwritable = ['./src/', 'a//b/**', './']\r\n"
                    "[limits]\r\nmemory = '512MiB'\r\ntime = '1h30m'\r\nspend_usd = 5"));
  EXPECT_THAT(profile.worktree.writable, ElementsAre("src", "a/b", "."));
  EXPECT_EQ(profile.limits.memory, 512 << 20);
  EXPECT_EQ(profile.limits.time, 90min);
  EXPECT_EQ(profile.limits.spend_usd, 5.0);
}

TEST_F(Loading, ErrorsNameTheLineAndTheFix) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"\n[limits]\nmemroy = '1G'",
       ":3: `limits.memroy` is an unknown key; the nearest valid one is `memory`"},
      {"[limits]\nspend = 1", "`spend_usd`"},
      {"extend = 'exec'", "`extends`"},
      {"\n[netwrok]", ":2: `netwrok` is an unknown key; the nearest valid one is `network`"},
      {"[[rule]]\nid = 'x'\nverdcit = 'deny'", ":3: `rule.verdcit`"},
      {"\n[[rule]]\ncommand = 'x'", ":2: `rule` needs `verdict`"},
      {"[[rule]]\nverdict = 'block'",
       R"(:2: `rule.verdict` cannot be "block": choose from "allow")"},
      {"[[rule]]\nverdict = 'allow'\ncommand = []", ":3: `rule.command` is an empty list"},
      {"[[rule]]\nverdict = 'deny'\ncommand = ''", ":3: `rule.command` has an empty entry"},
      {"[[rule]]\nverdict = 'deny'\ncommand = 'npm\u00a0publish'",
       ":3: `rule.command` holds a no-break"},
      {"[rule]\nid = 'x'", ":1: write [[rule]]"},
      {"[limits]\ntime = 30", ":2: `limits.time` must be a duration"},
      {"[limits]\nprocesses = -1", ":2: `limits.processes` must be a whole number"},
      {"[limits]\nmemory = 0", ":2: `limits.memory` must be more than zero"},
      {"[limits]\nspend_usd = nan", ":2: a number must be finite"},
      {"[worktree]\nwritable = [\n'a',\n'../b']", ":4: `worktree.writable` cannot have"},
      {"[worktree]\nwritable = ['*.md']", "not globs"},
      {"[worktree]\nprotect = ['a[']", ":2: `worktree.protect` is not valid"},
      {"[worktree]\nwritable = ['/etc']", "relative to the worktree"},
      {"\n\ntime = 30m", ":3: not valid TOML"},
      {"[[\n", ":1: not valid TOML"},
      {"[=]\n", ":1: not valid TOML"},
  };
  for (const auto& [toml, message] : cases) {
    EXPECT_THAT(ErrorOf(LoadText(toml)), HasSubstr(std::string(message))) << toml;
  }
}

TEST_F(Loading, SecretsStayOutOfTheResolvedDocument) {
  const Profile profile = Must(LoadText(R"([env.set]
NPM_TOKEN = "made-up-token"
DATABASE_URL = "postgres://app:made-up-password@db.example/app"
NODE_ENV = "test")"));
  EXPECT_EQ(profile.env.set.at("NPM_TOKEN"), "made-up-token");
  EXPECT_THAT(Dump(profile.resolved), Not(HasSubstr("made-up")));
  EXPECT_EQ(profile.resolved["env"]["set"]["NODE_ENV"], "test");
  EXPECT_THAT(profile.secrets, ElementsAre("made-up-password", "made-up-token"));
}

}  // namespace
}  // namespace cordon::profile
