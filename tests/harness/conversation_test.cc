#include "cordon/harness/conversation.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace cordon::harness {
namespace {

TEST(Conversation, GoesBackOnlyWhereTheProfileSays) {
  const profile::Harness harness{.conversation = {"~/.x/*/*.log", "~/*/y"}};
  const auto unpack = [&](std::string_view path) {
    return UnpackConversation(harness, fmt::format("{1}{0}2{0}hi", '\0', path), "/home");
  };
  EXPECT_EQ(test::Must(unpack(".x/a/b.log")).at(0).path, "/home/.x/a/b.log");
  EXPECT_EQ(test::Must(unpack("a/y")).at(0).content, "hi");
  for (const char* path : {".x/settings.json", ".x/../b.log", ".x/a/b/c.log", "/y", "../y", ""}) {
    EXPECT_FALSE(unpack(path)) << path;
  }
}

TEST(Conversation, HasNoNameThatCouldPassForAnOptionOrAPath) {
  EXPECT_TRUE(IsSessionName("ses_01a2-D531"));
  for (const char* name : {"", "--yolo", "../x", "a b"}) EXPECT_FALSE(IsSessionName(name)) << name;
}

}  // namespace
}  // namespace cordon::harness
