#include "cordon/deploy/kubernetes.h"

#include <set>

#include <gmock/gmock.h>

#include "cordon/profile/shipped.h"
#include "support/files.h"

namespace cordon::deploy {
namespace {

using test::Must;
using test::Put;
using testing::ElementsAre;
using testing::HasSubstr;

struct InPod {
  profile::BatchTask task;
  profile::Profile profile;
};

class Jobs : public testing::Test {
 protected:
  Result<Json> Plan(std::string_view toml) const {
    Put(scratch / "batch.toml", toml);
    return PlanJobs(Must(profile::LoadBatch(scratch / "batch.toml")), settings, {});
  }

  std::string Refusal(std::string_view toml) const {
    const Result<Json> list = Plan(toml);
    return list ? "accepted" : list.error().message;
  }

  std::vector<Json> Objects(std::string_view kind, std::string_view toml) const {
    std::vector<Json> objects;
    const Json list = Must(ParseJson(Dump(Must(Plan(toml)))));
    for (const Json& item : list["items"]) {
      if (item["kind"] == kind) objects.push_back(item);
    }
    return objects;
  }

  // Each task as its pod reads it.
  std::vector<InPod> Delivered(std::string_view toml) const {
    std::vector<InPod> pods;
    for (const Json& map : Objects("ConfigMap", toml)) {
      const test::TempDirectory volume;
      for (const auto& [name, text] : map["data"].items()) {
        Put(volume / name, text.get<std::string>());
      }
      const profile::BatchTask task = Must(profile::LoadBatch(volume / "batch.toml")).tasks.at(0);
      pods.push_back({task, Must(profile::Load(task.selection, {}))});
    }
    return pods;
  }

  std::vector<double> Caps(std::string_view toml) const {
    std::vector<double> caps;
    for (const InPod& pod : Delivered(toml)) {
      caps.push_back(pod.profile.limits.spend_usd.value_or(-1));
    }
    return caps;
  }

  static std::string Task(std::string_view name, std::string_view more = "profile = 'claude'") {
    return fmt::format("[[task]]\nname = '{}'\nprompt = 'Fix it'\n{}\n", name, more);
  }

  test::TempDirectory scratch;
  JobSettings settings{.image = "cordon:1", .repository = "https://git.test/a.git", .base = "main"};
};

TEST_F(Jobs, PodsAreRestrictedAndNeverRetried) {
  const Json job = Objects("Job", Task("a")).at(0);
  const Json& pod = job["spec"]["template"]["spec"];
  const Json& container = pod["containers"].at(0);
  EXPECT_EQ(job["spec"]["backoffLimit"], 0);
  EXPECT_EQ(pod["restartPolicy"], "Never");
  EXPECT_EQ(pod["automountServiceAccountToken"], false);
  EXPECT_EQ(Dump(pod["securityContext"]),
            R"({"runAsNonRoot":true,"seccompProfile":{"type":"RuntimeDefault"}})");
  EXPECT_EQ(Dump(container["securityContext"]),
            R"({"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]},)"
            R"("readOnlyRootFilesystem":true})");
  EXPECT_EQ(Dump(container["envFrom"]),
            R"([{"secretRef":{"name":"cordon-keys","optional":false}}])");
  EXPECT_EQ(Delivered(Task("a")).at(0).profile.containment.backend, profile::Backend::kLandlock);
}

TEST_F(Jobs, TheCeilingIsDividedAmongTasksThatCanSpend) {
  EXPECT_THAT(Caps("spend_usd = 9\n" + Task("a") + Task("b", "profile = 'codex'\nspend_usd = 1") +
                   Task("c", "profile = 'claude'\nspend_usd = 100") +
                   "[[task]]\nname = 'd'\ncommand = ['make']"),
              ElementsAre(4, 1, 4, -1));
  EXPECT_THAT(Caps(Task("a") + Task("b", "profile = 'codex'\nspend_usd = 1")), ElementsAre(-1, 1));
}

TEST_F(Jobs, ThePartsNeverAddUpToMore) {
  Put(scratch / "own.toml", "extends = 'claude'");
  const std::vector<double> caps =
      Caps("spend_usd = 2\n" + Task("a") + Task("b") + Task("c", "profile = './own.toml'"));
  EXPECT_THAT(caps, ElementsAre(0.666666, 0.666667, 0.666667));
}

TEST_F(Jobs, PromptsAndCommandsArriveAsTheyWere) {
  const std::string text = R"("$(KEY) $$ `x` '\"\\ \n---\nkind: Pod\t\u007f\u001b é {{home}}")";
  const std::string toml = fmt::format(
      "[[task]]\nname = 'a'\nprofile = 'claude'\nprompt = {0}\n"
      "[[task]]\nname = 'b'\ncommand = [{0}, {0}]",
      text);
  const std::string sent = Must(ParseJson(text));
  const std::vector<InPod> pods = Delivered(toml);
  EXPECT_EQ(pods.at(0).task.prompt, sent);
  EXPECT_THAT(pods.at(1).task.command, ElementsAre(sent, sent));
  EXPECT_THAT(Dump(Objects("Job", toml)), testing::Not(HasSubstr("KEY")));
}

TEST_F(Jobs, TheKubeletExpandsNoArgument) {
  settings.repository = "https://git.test/$(KEY)";
  settings.base = "$$(KEY)";
  const Json job = Objects("Job", Task("a")).at(0);
  EXPECT_THAT(Dump(job["spec"]["template"]["spec"]["containers"][0]["args"]),
              HasSubstr(R"x("https://git.test/$$(KEY)","--base","$$$$(KEY)")x"));
}

TEST_F(Jobs, NamesAreValidDistinctAndSteady) {
  const std::string toml = Task("Fix_It") + Task("fix-it") + Task("fix.it_") +
                           Task(std::string(99, 'a') + "b") + Task(std::string(100, 'a'));
  std::set<std::string> names;
  for (const Json& job : Objects("Job", toml)) {
    const std::string name = job["metadata"]["name"];
    EXPECT_THAT(name, testing::MatchesRegex("cordon-[a-z0-9-]{1,36}-[0-9a-f]{10}"));
    names.insert(name);
  }
  EXPECT_EQ(names.size(), 5);
  EXPECT_EQ(Must(Plan(toml)), Must(Plan(toml)));
  settings.image = "cordon:2";
  EXPECT_FALSE(names.contains(Objects("Job", toml).at(0)["metadata"]["name"]));
}

TEST_F(Jobs, TheOperatorsProfileTravelsWithTheTask) {
  Put(scratch / "team/base.toml", R"(
      extends = ["claude", "npm"]
      policy.disable = ["wreck-machine"]
      worktree.writable = ["src"]
      [[rule]]
      id = "no-publish"
      verdict = "deny"
      command = "npm publish*")");
  Put(scratch / "own.toml", "extends = 'team/base.toml'\nlimits.time = '5m'");
  const profile::Profile here = Must(profile::Load({{scratch / "own.toml"}}, {}));
  const profile::Profile there =
      Delivered(Task("a", "profile = './own.toml'\nmodel = 'small'")).at(0).profile;
  const auto ids = [](const profile::Profile& profile) {
    std::vector<std::string> listed;
    for (const Json& rule : profile.resolved["rule"]) listed.push_back(rule["id"]);
    return listed;
  };
  EXPECT_EQ(ids(there), ids(here));
  EXPECT_THAT(there.worktree.writable, ElementsAre("src"));
  EXPECT_EQ(there.resolved["network"], here.resolved["network"]);
  EXPECT_EQ(there.limits.time, here.limits.time);
  EXPECT_EQ(there.resolved["harness"]["model"], "small");
}

TEST_F(Jobs, EveryHarnessSurvivesTheJourney) {
  for (const profile::Listing& listing : Must(profile::ListShipped())) {
    if (listing.role != profile::Role::kHarness) continue;
    Put(scratch / "own.toml", fmt::format("extends = '{}'", listing.name));
    EXPECT_EQ(Delivered(Task("a", "profile = './own.toml'")).at(0).profile.resolved["harness"],
              Must(profile::Load({{listing.name}}, {})).resolved["harness"]);
  }
}

TEST_F(Jobs, NoSecretGoesIntoAManifest) {
  Put(scratch / "own.toml", "extends = 'claude'\ngateway.key = 'made-up-key'");
  EXPECT_THAT(Refusal(Task("a", "profile = './own.toml'")),
              HasSubstr("batch.toml:1: the task a: its profile holds a key"));
  for (const char* url :
       {"https://me:pw@git.test/a", "https://token@git.test/a", "ssh://me:pw@git.test/a"}) {
    settings.repository = url;
    EXPECT_THAT(Refusal(Task("a")), HasSubstr("holds credentials")) << url;
  }
  for (const char* url : {"ssh://git@git.test:22/a", "git@git.test:a", "https://git.test/@a"}) {
    settings.repository = url;
    EXPECT_EQ(Refusal(Task("a")), "accepted") << url;
  }
}

TEST_F(Jobs, WhatCannotWorkThereIsRefusedHere) {
  Put(scratch / "daily.toml", "extends = 'claude'\nlimits.daily_usd.team = 5");
  EXPECT_THAT(Refusal(Task("a", "profile = './daily.toml'")), HasSubstr("one machine"));
  EXPECT_THAT(Refusal(Task("a", "profile = 'exec'")), HasSubstr("no harness"));
  Put(scratch / "long", std::string(300'000, 'x'));
  EXPECT_THAT(Refusal("[[task]]\nname = 'a'\nprofile = 'claude'\nprompt_file = 'long'"),
              HasSubstr("kubectl can apply"));
  settings.keys_secret = "My Keys";
  EXPECT_THAT(Refusal(Task("a")), HasSubstr("--keys-secret"));
  settings.repository = "../project";
  EXPECT_THAT(Refusal(Task("a")), HasSubstr("cannot reach"));
  settings.image.clear();
  EXPECT_THAT(Refusal(Task("a")), HasSubstr("--image"));
}

}  // namespace
}  // namespace cordon::deploy
