#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {

using testing::HasSubstr;
using testing::Not;

// Servers on the test's own loopback, under several names, with a certificate in the worktree.
class Internet : public Workspace {
 protected:
  void SetUp() override {
    const char* hosts = std::getenv("CORDON_TEST_HOSTS");
    ASSERT_NE(hosts, nullptr) << "run this through scripts/isolated.sh";
    Put(hosts, "127.0.0.1 localhost allowed.test other.test inner.wild.test\n");
    Put(site / "page", "the page\n");
    Sh("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
       "-addext subjectAltName=DNS:allowed.test,DNS:other.test,DNS:outer.wild.test "
       "-keyout ../key.pem -out ca.pem");
    servers.emplace(
        Subprocess{.argv = {"python3", SourceDirectory() / "tests/e2e/egress/servers.py", site,
                            worktree / "ca.pem", home / "key.pem"},
                   .environment = environment});
    ASSERT_TRUE(servers->AwaitOutput("ready")) << servers->err();
  }

  Finished Allowing(const Words& hosts, const std::string& script) const {
    Words options;
    for (const std::string& host : hosts) options.insert(options.end(), {"--allow", host});
    return Inside(script, options);
  }

  std::vector<Json> NetworkDecisions(std::string_view verdict) const {
    std::vector<Json> decisions = Records("decision");
    std::erase_if(decisions, [&](const Json& decision) {
      return decision["kind"] != "network" || StringMember(decision, "verdict") != verdict;
    });
    return decisions;
  }

  Path site = scratch / "site";
  std::optional<Background> servers;
};

}  // namespace cordon::test
