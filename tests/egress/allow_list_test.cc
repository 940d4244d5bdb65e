#include "egress/allow_list.h"

#include <gmock/gmock.h>

#include "egress/address_class.h"
#include "support/files.h"

namespace cordon::net {
namespace {

using test::Must;

AllowList Allowing(std::initializer_list<std::string_view> texts) {
  std::vector<HostPort> entries;
  for (const std::string_view text : texts) {
    entries.push_back(Must(profile::ParseHostPattern(text)));
  }
  return AllowList(entries);
}

IpAddress Address(std::string_view text) {
  return Must(IpAddress::Parse(text));
}

TEST(HostPatterns, HaveOneNormalForm) {
  const std::pair<const char*, const char*> cases[] = {
      {" Example.COM. ", "example.com"}, {"*.example.org:8443", "*.example.org:8443"},
      {"[0:0::1]:80", "[::1]:80"},       {"::1", "[::1]"},
      {"[::ffff:10.0.0.1]", "10.0.0.1"}, {"*", "*"}};
  for (const auto& [text, normal] : cases) {
    EXPECT_EQ(Must(profile::ParseHostPattern(text)).ToString(), normal);
  }
  for (const char* text :
       {"", "a..b", "https://example.com/", "a:0", "a:65536", "a:", "a*.b", "a.*", "127.1",
        "0x7f000001", "2130706433", "bücher.example", "a b", "10.0.0.0/8"}) {
    EXPECT_FALSE(profile::ParseHostPattern(text)) << text;
  }
}

TEST(AllowList, NoPortMeansTheWebs) {
  const AllowList list = Allowing({"a.test", "b.test:22"});
  EXPECT_TRUE(list.Find({"a.test", 80}));
  EXPECT_FALSE(list.Find({"a.test", 443})->may_be_nameless);
  EXPECT_FALSE(list.Find({"a.test", 22}));
  EXPECT_TRUE(list.Find({"b.test", 22})->may_be_nameless);
  EXPECT_FALSE(list.Find({"b.test", 443}));
  EXPECT_TRUE(list.Find({"b.test"}));
}

TEST(AllowList, AWildcardCoversNamesBelowItAndNoAddress) {
  const AllowList list = Allowing({"*.a.test"});
  EXPECT_TRUE(list.Find({"x.y.a.test", 443}));
  for (const char* host : {"a.test", "xa.test", "x.a.test.b.test"}) {
    EXPECT_FALSE(list.Find({host, 443})) << host;
  }
  EXPECT_FALSE(Allowing({"*"}).Find({"10.0.0.1", 443}));
}

TEST(AllowList, WhereANameMayLeadDependsOnHowItWasAllowed) {
  const AllowList list = Allowing({"*.a.test", "exact.a.test", "169.254.1.1:443"});
  const auto reaches = [&](const char* host, const char* address, std::uint16_t port = 443) {
    return !list.Objection(*list.Find({host, port}), Address(address), port);
  };
  EXPECT_TRUE(reaches("x.a.test", "93.184.0.1"));
  EXPECT_FALSE(reaches("x.a.test", "127.0.0.1"));
  EXPECT_FALSE(reaches("x.a.test", "10.0.0.1"));
  EXPECT_TRUE(reaches("exact.a.test", "127.0.0.1"));
  EXPECT_TRUE(reaches("exact.a.test", "10.0.0.1"));
  EXPECT_FALSE(reaches("exact.a.test", "169.254.169.254"));
  EXPECT_FALSE(reaches("exact.a.test", "0.0.0.0"));
  EXPECT_TRUE(reaches("exact.a.test", "169.254.1.1"));
  EXPECT_FALSE(reaches("exact.a.test", "169.254.1.1", 80));
}

TEST(AddressClasses, FollowTheRegistriesAndSeeThroughEmbedding) {
  for (const char* text :
       {"8.8.8.8", "172.32.0.1", "100.128.0.1", "2606:4700::1", "64:ff9b::808:808"}) {
    EXPECT_EQ(Classify(Address(text)), AddressClass::kPublic) << text;
  }
  for (const char* text : {"127.9.9.9", "10.0.0.1", "172.31.255.255", "192.168.0.1", "100.64.0.1",
                           "198.19.0.1", "::1", "fd12::1", "::ffff:127.0.0.1", "2002:a00:1::"}) {
    EXPECT_EQ(Classify(Address(text)), AddressClass::kPrivate) << text;
  }
  for (const char* text :
       {"169.254.169.254", "0.0.0.0", "224.0.0.1", "255.255.255.255", "::", "fe80::1", "ff02::1",
        "fd00:ec2::254", "::ffff:169.254.0.1", "64:ff9b::a9fe:a9fe"}) {
    EXPECT_EQ(Classify(Address(text)), AddressClass::kSpecial) << text;
  }
}

}  // namespace
}  // namespace cordon::net
