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
#include "cordon/policy/event.h"
#include "cordon/profile/batch.h"
#include "cordon/shell/analyze.h"
#include "egress/inspector.h"
#include "fuzz/targets/targets.h"
#include "gateway/json_text.h"
#include "gateway/ledger.h"
#include "journal/line.h"
#include "profile/document.h"
#include "sandbox/host/lock_files.h"
#include "support/files.h"
#include "worktree/config.h"
#include "worktree/index.h"
#include "worktree/refs.h"

namespace cordon::test {
namespace {

constexpr std::size_t kMebibyte = 1 << 20;

std::string Repeated(std::string_view piece, std::size_t bytes) {
  std::string text(piece);
  while (text.size() * 2 <= bytes) text += text;
  return text;
}

// All zeros, and taking no room.
void PutSparse(const Path& path, std::size_t bytes) {
  Put(path, "");
  std::filesystem::resize_file(path, bytes);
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

TEST(Limits, Profiles) {
  const TempDirectory files;
  const auto load = [&] { return ErrorOf(profile::Load({{files / "0.toml"}}, {})); };
  for (int i = 0; i < 40; ++i) {
    Put(files / fmt::format("{}.toml", i), fmt::format("extends = '{}.toml'", i + 1));
  }
  ExpectRefusal("more than 32 profiles deep", load);
  PutSparse(files / "0.toml", (8 * kMebibyte) + 1);
  ExpectRefusal("larger than the limit", load);
}

TEST(Limits, BatchFiles) {
  const TempDirectory files;
  const auto load = [&] { return ErrorOf(profile::LoadBatch(files / "batch.toml")); };
  const auto put_tasks = [&](int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
      text +=
          fmt::format("[[task]]\nname = 't{}'\nprofile = 'claude'\nprompt_file = 'prompt'\n", i);
    }
    Put(files / "batch.toml", text);
  };
  put_tasks(10'001);
  ExpectRefusal("limit of 10000", load);
  put_tasks(10'000);
  Put(files / "prompt", Repeated("x", 8 * kMebibyte));
  ExpectRefusal("prompts past 256 MiB", load, 512 * kMebibyte);
  PutSparse(files / "prompt", (8 * kMebibyte) + 1);
  ExpectRefusal("larger than the limit", load);
  PutSparse(files / "batch.toml", (16 * kMebibyte) + 1);
  ExpectRefusal("larger than the limit", load);
}

TEST(Limits, McpMessages) {
  const auto say = [](const std::string& line) {
    return [line] { return fuzz::McpRepliesTo(line); };
  };
  ExpectRefusal("at most 16 MiB", say(Repeated("x", 32 * kMebibyte)));
  ExpectRefusal("deeper than 128", say(Repeated("[", kMebibyte)));
  ExpectRefusal("1000000 values", say("[" + Repeated("1,", 8 * kMebibyte) + "1]"));
  ExpectRefusal("at most 100 requests", say("[" + Repeated("1,", kMebibyte) + "1]"));
}

TEST(Limits, GitIncludes) {
  const TempDirectory git;
  const auto load = [&] {
    return ErrorOf(worktree::LoadRepositoryConfig({git.path(), git.path()}, {}));
  };
  Put(git / "config", "[include]\npath = config\n");
  ExpectRefusal("too many includes", load);
  Put(git / "config", "[include]\n" + Repeated("path = more\n", 20'000));
  Put(git / "more", "");
  ExpectRefusal("too many includes", load);
  Put(git / "more", "[a]\n" + Repeated("k\n", kMebibyte / 8));
  ExpectRefusal("too many settings", load, 512 * kMebibyte);
  PutSparse(git / "config", (16 * kMebibyte) + 1);
  ExpectRefusal("larger than the limit", load);
}

TEST(Limits, GitIndex) {
  const TempDirectory git;
  PutSparse(git / "index", (1024 * kMebibyte) + 1);
  ExpectRefusal("larger than the limit", [&] {
    return ErrorOf(Must(worktree::Tree::At(git.path())).Read("index", worktree::kMaxIndexSize));
  });

  // Version 4, with 2^32 - 1 entries. Each keeps the path before it, and adds to that.
  const std::string head("DIRC\0\0\0\4\xff\xff\xff\xff", 12);
  const auto entry = [](const std::string& added) { return std::string(63, '\0') + added + '\0'; };
  const auto parse = [&](const std::string& entries) {
    return [text = head + entries] { return ErrorOf(worktree::ParseIndex(text, 20)); };
  };
  ExpectRefusal("cut short", parse(entry("a")));
  ExpectRefusal("a path that is too long", parse(Repeated(entry("a"), kMebibyte)));
  ExpectRefusal("too long in all",
                parse(entry(std::string(4096, 'a')) + Repeated(entry(""), 8 * kMebibyte)));
}

TEST(Limits, PackedRefs) {
  const TempDirectory git;
  PutSparse(git / "packed-refs", (256 * kMebibyte) + 1);
  worktree::Tree tree = Must(worktree::Tree::At(git.path()));
  ExpectRefusal("larger than the limit", [&] { return ErrorOf(worktree::ReadRefs(tree)); });
  ExpectRefusal("larger than the limit",
                [&] { return ErrorOf(worktree::ReadRef(tree, "refs/a")); });

  const std::string longest = "refs/" + std::string(1019, 'a');
  EXPECT_THAT(
      worktree::ParsePackedRefs(fmt::format("{0} {1}\n{0} {1}a\n", std::string(40, '1'), longest)),
      testing::ElementsAre(testing::Key(longest)));
}

TEST(Limits, GitConfiguration) {
  for (const std::string& section : {std::string("a"), Repeated("a", kMebibyte)}) {
    const std::string text = fmt::format("[{}]\n{}", section, Repeated("k\n", 8 * kMebibyte));
    ExpectRefusal("too many settings", [&] { return ErrorOf(worktree::ParseConfig(text)); });
  }
}

TEST(Limits, LockFiles) {
  const auto count_crates = [](const std::string& lock) {
    return [&lock] { return fmt::format("{} crates", sandbox::host::Crates(lock).size()); };
  };
  for (const char* piece : {"\n", "\""}) {
    const std::string lock = Repeated(piece, 32 * kMebibyte);
    ExpectRefusal("^0 crates", count_crates(lock));
  }
  std::string lock = "version = \"1\"\n";
  for (int i = 0; i < 20'001; ++i) {
    lock += fmt::format("name = \"c{0}\"\nchecksum = \"{0:064}\"\n", i);
  }
  ExpectRefusal("^20000 crates", count_crates(lock));
}

TEST(Limits, HookPayloads) {
  const auto dialect = Must(harness::Dialect::Find("claude", {}));
  ExpectRefusal("deeper than", [&] { return ErrorOf(dialect.Parse(Repeated("[", kMebibyte))); });
  ExpectRefusal("values", [&] { return ErrorOf(dialect.Parse(Repeated("[],", 16 * kMebibyte))); });
  ExpectRefusal(
      "more than 200000 paths",
      [] {
        policy::Call call;
        for (int i = 0; i <= 200'000; ++i) call.targets.push_back({std::to_string(i)});
        return policy::Examine(std::move(call), {.root = "/w"}, nullptr).fault;
      },
      512 * kMebibyte);
}

TEST(Limits, CommandLines) {
  for (const char* piece : {"$(", "{ ", "if ", "env ", "${a:-", "( ", "eval "}) {
    ExpectRefusal("nested more than 100|too much to examine",
                  [&] { return ErrorOf(shell::Analyze(Repeated(piece, 100'000) + "x")); });
  }
  ExpectRefusal(
      "more than 1000000 words",
      [] {
        return policy::Examine({.command_lines = {Repeated("$a;", kMebibyte)}}, {.root = "/w"},
                               nullptr)
            .fault;
      },
      512 * kMebibyte);
  ExpectRefusal(
      "more than 1000000 words",
      [] {
        return policy::Examine({.command_lines = {Repeated("a ", 2 * kMebibyte)}}, {.root = "/w"},
                               nullptr)
            .fault;
      },
      512 * kMebibyte);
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

TEST(Limits, TheStepsOfAPath) {
  const TempDirectory directory;
  std::filesystem::create_symlink(Repeated("a/../", 4000), directory / "detour");
  const Fd root = Must(Open(directory.path(), O_PATH));
  const paths::DirectoryView view(root.get());
  const paths::Context context{.root = "/", .view = &view};
  EXPECT_EQ(paths::Normalize("detour/file", context).path, "/file");
  ExpectRefusal("over 1024 steps",
                [&] { return paths::Normalize("detour/detour/file", context).problem; });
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

TEST(Limits, JournalRecords) {
  const auto record_of = [](std::size_t values) {
    return R"({"v":1,"input":[)" + Repeated("1,", 2 * values) + "1]}";
  };
  ExpectRefusal("too deep", [] { return ErrorOf(journal::ParseRecord(Repeated("[", kMebibyte))); });
  ExpectRefusal("too many values",
                [&] { return ErrorOf(journal::ParseRecord(record_of(8 * kMebibyte))); });
  ExpectRefusal("4000000 values",
                [&] { return ErrorOf(journal::CheckReadable(record_of(8 * kMebibyte))); });
  // A call's input can have a million values, and its record has more.
  EXPECT_TRUE(journal::ParseRecord(record_of(2 * kMebibyte)));
}

TEST(Limits, ModelRequests) {
  const net::GatewaySettings settings;
  net::Ledger ledger(settings, {});
  const net::Route route =
      net::FindRoute(profile::Provider::kAnthropic, "POST", "/v1/messages").value();
  Json request = {{"model", "m"}};
  while (request.size() <= 256) request[std::to_string(request.size())] = 1;
  ExpectRefusal("not a model request",
                [&] { return ledger.Examine(route, Dump(request)).error().reason; });
  request.erase("1");
  EXPECT_TRUE(ledger.Examine(route, Dump(request)));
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
