#include "internet.h"

namespace cordon::test {
namespace {

using Clients = Internet;

TEST_F(Clients, AnAllowedHostWorksWithAndWithoutTheProxy) {
  const Finished finished = Allowing({"allowed.test"}, R"sh(set -e
    curl -sSf --cacert ca.pem https://allowed.test/page
    curl -sSf -x "$HTTPS_PROXY" http://allowed.test/page
    unset HTTPS_PROXY https_proxy
    curl -sSf --cacert ca.pem https://allowed.test/page
    curl -sSf http://allowed.test/page http://ALLOWED.test/page
    NODE_EXTRA_CA_CERTS=ca.pem node -e '
      fetch("https://allowed.test/page").then((r) => r.text()).then((t) => process.stdout.write(t))')sh");
  EXPECT_EQ(finished.out, "the page\nthe page\nthe page\nthe page\nthe page\nthe page\n")
      << finished;
  EXPECT_EQ(finished.err, "");
  EXPECT_EQ(NetworkDecisions("allow").size(), 2);
  EXPECT_EQ(Cordon({"replay", "last"}).exit_code, 0);
}

TEST_F(Clients, ARawSocketCarriesAServerThatSpeaksFirstAndAHalfClose) {
  const Finished finished = Allowing({"allowed.test:2222"}, R"sh(python3 -c '
import os, socket
connection = socket.create_connection(("allowed.test", 2222))
stream = connection.makefile("rb")
print(stream.readline())
data = b"x" + os.urandom(20_000_000)
connection.sendall(data)
connection.shutdown(socket.SHUT_WR)
print(stream.read() == data)')sh");
  EXPECT_EQ(finished.out, "b'hello\\n'\nTrue\n") << finished;
}

TEST_F(Clients, GitClonesOverHttps) {
  Sh(fmt::format("git clone -q --bare . {0}/r.git && git -C {0}/r.git update-server-info", site));
  const Finished finished = Allowing(
      {"allowed.test"},
      "GIT_SSL_CAINFO=$PWD/ca.pem git clone -q https://allowed.test/r.git /tmp/r && ls /tmp/r");
  EXPECT_EQ(finished.out, "README.md\nsrc\n") << finished;
}

TEST_F(Clients, TheNpmPresetUsesTheOperatorsRegistryAndNotTheRepositorys) {
  Put(scratch / "package/package.json", R"({"name": "tiny", "version": "1.0.0"})");
  Sh(fmt::format("tar -C {} -czf {}/tiny.tgz package", scratch.path(), site));
  Put(site / "tiny", R"({"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
      {"name": "tiny", "version": "1.0.0", "dist": {"tarball": "https://allowed.test/tiny.tgz"}}}})");
  Put(home / ".npmrc", "registry=https://allowed.test/\n");
  Put(worktree / "package.json", "{}");
  Put(worktree / ".npmrc", "registry=https://other.test/\n");
  const Finished finished = Inside(
      "npm install --cafile ca.pem --no-audit --no-update-notifier -s tiny && ls node_modules && "
      "curl -s --cacert ca.pem https://other.test/page",
      {"-p", "npm"});
  EXPECT_EQ(finished.out, "tiny\n") << finished;
  EXPECT_THAT(servers->out(), Not(HasSubstr("other.test")));
}

TEST_F(Clients, ThePipPresetUsesTheOperatorsIndex) {
  Put(scratch / "wheel/tiny-1.dist-info/METADATA",
      "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n");
  Put(scratch / "wheel/tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n");
  Sh(
      fmt::format("mkdir -p {0}/simple/tiny && cd {1}/wheel && "
                  "python3 -m zipfile -c {0}/simple/tiny/tiny-1-py3-none-any.whl *",
                  site, scratch.path()));
  Put(home / ".config/pip/pip.conf", "[global]\nindex-url = https://allowed.test/simple\n");
  const Finished finished = Inside(
      "python3 -m pip download -q --disable-pip-version-check --cert ca.pem -d got tiny && ls got",
      {"-p", "pip"});
  EXPECT_EQ(finished.out, "tiny-1-py3-none-any.whl\n") << finished;
}

TEST_F(Clients, TheCargoPresetNamesTheRegistriesThatWereUsedOrSaysThatNoneWas) {
  EXPECT_THAT(Inside("true", {"-p", "cargo"}).err, HasSubstr("cargo fetch"));
  Put(home / ".cargo/registry/index/allowed.test-0123abcd/config.json", "{}");
  EXPECT_EQ(Inside("curl -s --cacert ca.pem https://allowed.test/page", {"-p", "cargo"}).out,
            "the page\n");
}

TEST_F(Clients, APresetNeverRunsTheWorktreesProgram) {
  Put(worktree / "bin/npm",
      fmt::format("#!/bin/sh\ntouch {}/ran\necho https://other.test/\n", home), 0755);
  environment["PATH"] = fmt::format("{}/bin:{}", worktree, environment["PATH"]);
  EXPECT_EQ(Inside("true", {"-p", "npm"}).exit_code, 0);
  EXPECT_FALSE(std::filesystem::exists(home / "ran"));
  Sh("npm");
  EXPECT_TRUE(std::filesystem::exists(home / "ran"));
}

TEST_F(Clients, TheWorkerCanStillServeOnTheAllowedPorts) {
  const Finished finished = Allowing({"allowed.test"}, R"sh(python3 -c '
import socket, urllib.request
own = [socket.create_server(("0.0.0.0", port)) for port in (53, 80, 443)]
socket.socket(type=socket.SOCK_DGRAM).bind(("0.0.0.0", 53))
print(urllib.request.urlopen("http://allowed.test/page").read())')sh");
  EXPECT_EQ(finished.out, "b'the page\\n'\n") << finished;
}

TEST_F(Clients, ManyAtOnceAreCountedAndNotListed) {
  const Finished finished = Allowing({"allowed.test"},
                                     "curl -sS -Z --parallel-immediate -H 'Connection: close' "
                                     "'http://allowed.test/page?[1-200]' | wc -l");
  EXPECT_EQ(finished.out, "200\n") << finished;
  std::size_t attempts = NetworkDecisions("allow").size();
  EXPECT_LT(attempts, 3);
  for (const Json& repeated : Records("repeated")) attempts += repeated["count"].get<std::size_t>();
  EXPECT_EQ(attempts, 200);
}

TEST_F(Clients, AHostsLoopbackPortIsForwardedWhenNamed) {
  EXPECT_EQ(Allowing({"localhost:80"}, "curl -sS localhost/page 127.0.0.1/page").out,
            "the page\nthe page\n");
  EXPECT_NE(Allowing({"localhost:2222"}, "curl -sS localhost/page").exit_code, 0);
}

TEST_F(Clients, APublishedPortIsReachedFromTheHostsLoopbackOnly) {
  const std::string profile = SaveProfile("[network]\npublish = [8123]");
  Background run(CordonCommand(
      {"exec", "-p", profile, "--", "python3", "-um", "http.server", "-b", "127.0.0.1", "8123"}));
  ASSERT_TRUE(run.AwaitOutput("Serving")) << run.err();
  EXPECT_EQ(Sh("curl -sS localhost:8123/README.md"), "# Project");
  EXPECT_THAT(Sh("ss -Hltn sport = :8123"), HasSubstr("127.0.0.1:8123"));
  EXPECT_EQ(NetworkDecisions("allow").at(0)["tool"], "publish");

  const Finished second = Inside("true", {"-p", profile, "-C", checkout});
  EXPECT_EQ(second.exit_code, 125);
  EXPECT_THAT(second.err, HasSubstr("port 8123"));
}

TEST_F(Clients, ALiteralAddressIsReachedAsItIs) {
  Put(scratch / "literal.sh", fmt::format(R"sh(
    ip link set lo up; ip address add 10.9.8.7 dev lo; ip address add 10.9.8.6 dev lo
    ip address add fd00::7 dev lo nodad
    python3 -m http.server -b :: -d {} 8000 >/dev/null 2>&1 & trap "kill $!" EXIT
    until curl -s 10.9.8.6:8000/page; do sleep 0.1; done
    {} exec --allow 10.9.8.7:8000 --allow '[fd00::7]:8000' -- \
      curl -s 10.9.8.7:8000/page '[fd00::7]:8000/page' 10.9.8.6:8000/page)sh",
                                          site, CordonProgram()));
  const Finished finished =
      Outside(fmt::format("unshare -c --keep-caps -n sh {}/literal.sh", scratch.path()));
  // Once as the control, then for each of the two allowed addresses.
  EXPECT_EQ(finished.out, "the page\nthe page\nthe page\n") << finished;
}

TEST_F(Clients, TheOperatorsProxyCarriesItAndKeepsItsPassword) {
  environment["HTTP_PROXY"] = "127.0.0.1:3128";
  environment["HTTPS_PROXY"] = "http://me:made-up-password@127.0.0.1:3128";
  const Finished finished = Allowing(
      {"outer.wild.test"},
      "curl -sS --cacert ca.pem https://outer.wild.test/page http://outer.wild.test/x; env >&2");
  EXPECT_EQ(finished.out, "the page\nfrom the proxy\n") << finished;
  EXPECT_THAT(servers->out(), HasSubstr("proxy CONNECT outer.wild.test:443 Basic "));
  EXPECT_THAT(servers->out(), HasSubstr("proxy GET http://outer.wild.test:80/x None"));
  EXPECT_THAT(finished.err + Get(LastJournal()), Not(HasSubstr("made-up-password")));

  // A reply could quote a request, so one of the worker's never carries the password.
  environment["HTTP_PROXY"] = environment["HTTPS_PROXY"];
  Allowing({"outer.wild.test"}, "curl -s http://outer.wild.test/y");
  EXPECT_THAT(servers->out(), HasSubstr("proxy CONNECT outer.wild.test:80 Basic "));
  EXPECT_THAT(servers->out(), Not(HasSubstr("/y")));
}

TEST_F(Clients, BehindAProxyAWildcardReachesOnlyAnAddressThatWasChecked) {
  environment["HTTPS_PROXY"] = "127.0.0.1:3128";
  const std::string unresolvable = "curl -sf --cacert ca.pem https://outer.wild.test/page";
  const Finished refused = Allowing({"*.wild.test"}, unresolvable);
  EXPECT_THAT(refused.err, HasSubstr(R"(allow = ["outer.wild.test"])"));
  EXPECT_THAT(Dump(NetworkDecisions("deny").at(0)), HasSubstr("trust_proxy = true"));
  EXPECT_THAT(servers->out(), Not(HasSubstr("proxy")));

  // With an entry of its own, loopback passes the check as a public address would.
  const std::string resolvable = "curl -sfk https://inner.wild.test/page";
  EXPECT_EQ(Allowing({"*.wild.test", "127.0.0.1:443"}, resolvable).out, "the page\n");
  EXPECT_THAT(servers->out(), HasSubstr("proxy CONNECT 127.0.0.1:443"));
  Allowing({"*.wild.test:2222", "127.0.0.1:2222"}, "curl -s inner.wild.test:2222");
  EXPECT_THAT(Dump(NetworkDecisions("deny").at(0)), HasSubstr("with status 403; list the name"));

  const Words trusting = {"-p",
                          SaveProfile("[network]\nallow = ['*.wild.test']\ntrust_proxy = true")};
  EXPECT_EQ(Inside(unresolvable, trusting).out, "the page\n");
  EXPECT_EQ(Inside(resolvable, trusting).out, "");
}

}  // namespace
}  // namespace cordon::test
