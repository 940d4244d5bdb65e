// Inputs far larger than a fuzzer tries. Each is refused for the limit that docs/limits.md gives,
// by a process whose memory and processor time are capped.
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <functional>

#include <gmock/gmock.h>

#include "cordon/harness/dialect.h"
#include "cordon/journal/reader.h"
#include "cordon/paths/normalize.h"
#include "cordon/shell/analyze.h"
#include "egress/inspector.h"
#include "gateway/json_text.h"
#include "profile/document.h"
#include "support/files.h"
#include "worktree/config.h"

namespace cordon::test {
namespace {

constexpr std::size_t kMebibyte = 1 << 20;

std::string Repeated(std::string_view piece, std::size_t bytes) {
  std::string text(piece);
  while (text.size() * 2 <= bytes) text += text;
  return text;
}

[[noreturn]] void ReportUnderCaps(const std::function<std::string()>& parse,
                                  [[maybe_unused]] rlim_t memory) {
  const rlimit seconds{60, 60};
  ::setrlimit(RLIMIT_CPU, &seconds);
  // AddressSanitizer reserves terabytes.
#ifndef __SANITIZE_ADDRESS__
  const rlimit bytes{memory, memory};
  ::setrlimit(RLIMIT_AS, &bytes);
#endif
  std::fputs(parse().c_str(), stderr);
  ::_exit(0);
}

void ExpectRefusal(const char* reason, const std::function<std::string()>& parse,
                   rlim_t memory = 256 * kMebibyte) {
  EXPECT_EXIT(ReportUnderCaps(parse, memory), testing::ExitedWithCode(0), reason);
}

TEST(Limits, Toml) {
  const auto parse = [](const std::string& text) {
    return [text] { return ErrorOf(profile::ParseToml(text, "p")); };
  };
  const std::string dots = Repeated("a.", 4 * kMebibyte);
  ExpectRefusal("p:2: nested deeper than 32", parse("# it's\n" + dots + "a = 1"));
  ExpectRefusal("nested deeper than 32", parse("a = '''x'''''\nb = \"\\\"\"\n[" + dots + "a]"));
  ExpectRefusal("nested value depth", parse("a = " + Repeated("[", 100'000)));
  ExpectRefusal("more than 500000 values", parse("a = [" + Repeated("1,", 4 * kMebibyte) + "]"));

  const std::string prose = Repeated("a., ", 1000);
  EXPECT_TRUE(profile::ParseToml(
      fmt::format("a = '{0}\\' # {0}\nb = \"\"\"\"{0}\"\n{0}\"\"\"\"\nc = ''\nd = \"\\\"{0}\"",
                  prose),
      "p"));
}

TEST(Limits, GitConfiguration) {
  for (const std::string& section : {std::string("a"), Repeated("a", kMebibyte)}) {
    const std::string text = fmt::format("[{}]\n{}", section, Repeated("k\n", 8 * kMebibyte));
    ExpectRefusal("too many settings", [&] { return ErrorOf(worktree::ParseConfig(text)); });
  }
}

TEST(Limits, HookPayloads) {
  const auto dialect = Must(harness::Dialect::Find("claude", {}));
  ExpectRefusal("deeper than", [&] { return ErrorOf(dialect.Parse(Repeated("[", kMebibyte))); });
  ExpectRefusal("values", [&] { return ErrorOf(dialect.Parse(Repeated("[],", 16 * kMebibyte))); });
}

TEST(Limits, CommandLines) {
  for (const char* piece : {"$(", "{ ", "if ", "env ", "${a:-", "( ", "eval "}) {
    ExpectRefusal("nested more than 100|too much to examine",
                  [&] { return ErrorOf(shell::Analyze(Repeated(piece, 100'000) + "x")); });
  }
  ExpectRefusal("longer than 4 MiB",
                [] { return ErrorOf(shell::Analyze(Repeated("x", 8 * kMebibyte))); });
}

TEST(Limits, Paths) {
  const std::string spelling = Repeated("a/", 16 * kMebibyte);
  for (const paths::Context& context :
       {paths::Context{.root = "/w"}, {.flavor = paths::Flavor::kWindows, .root = "C:\\w"}}) {
    ExpectRefusal("long", [&] { return paths::Normalize(spelling, context).problem; });
  }
}

TEST(Limits, JournalLines) {
  const Fd journal = Must(MemoryFile());
  ASSERT_EQ(::ftruncate(journal.get(), 4096 * kMebibyte), 0);
  const auto read = [&] {
    return ErrorOf(
        Must(journal::Reader::Open(fmt::format("/proc/self/fd/{}", journal.get()))).NextLine());
  };
  ExpectRefusal("long", read, 1024 * kMebibyte);
}

TEST(Limits, WhatAWorkerSendsToTheNetwork) {
  ExpectRefusal("too deep", [] { return ErrorOf(net::ParseNode(Repeated("[", 32 * kMebibyte))); });
  for (const char* start : {"GET / HTTP/1.1\r\n", "\x16\x03\x01\xff\xff\x01\xff\xff\xff"}) {
    ExpectRefusal("too large", [&] {
      net::Inspector inspector({.destination = {"allowed.test", 443}});
      return ErrorOf(inspector.Feed(start + Repeated("\x16", kMebibyte)));
    });
  }
}

}  // namespace
}  // namespace cordon::test
