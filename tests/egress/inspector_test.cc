#include "egress/inspector.h"

#include <memory>
#include <random>

#include <gmock/gmock.h>
#include <openssl/ssl.h>

#include "egress/dns.h"
#include "support/files.h"

namespace cordon::net {
namespace {

using test::ErrorOf;
using test::Must;
using testing::HasSubstr;

// The first flight of a real client.
std::string RealHello(const char* name) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()),
                                                                  SSL_CTX_free);
  const std::unique_ptr<SSL, decltype(&SSL_free)> client(SSL_new(context.get()), SSL_free);
  BIO* sent = BIO_new(BIO_s_mem());
  SSL_set_bio(client.get(), BIO_new(BIO_s_mem()), sent);
  if (name != nullptr) SSL_set_tlsext_host_name(client.get(), name);
  SSL_connect(client.get());
  char* bytes = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(sent, &bytes));
  return {bytes, size};
}

std::string InRecordsOfOneByte(std::string_view hello) {
  std::string split;
  for (const char byte : hello.substr(5)) split += std::string("\x16\3\1\0\1", 5) + byte;
  return split;
}

struct Outcome {
  std::string sent;
  std::string refusal;
};

// The outcome must not depend on how the bytes arrive, so this tries them whole and one at a time.
Outcome Inspect(std::string_view bytes, const Expectation& expectation = {{"a.test", 443}}) {
  Inspector slow(expectation);
  Outcome outcome;
  for (const char byte : bytes) {
    const Result<std::string> passed = slow.Feed({&byte, 1});
    if (!passed) {
      outcome.refusal = passed.error().message;
      break;
    }
    outcome.sent += *passed;
  }
  const Result<std::string> whole = Inspector(expectation).Feed(bytes);
  EXPECT_EQ(whole.has_value(), outcome.refusal.empty()) << bytes;
  if (whole) {
    EXPECT_EQ(*whole, outcome.sent);
  }
  return outcome;
}

std::string RequestTo(std::string_view host, std::string_view rest = "\r\n") {
  return fmt::format("POST /x HTTP/1.1\r\nHost: {}\r\n{}", host, rest);
}

TEST(Inspector, PassesAHelloForTheExpectedHostUnchanged) {
  for (const std::string& hello : {RealHello("A.test"), InRecordsOfOneByte(RealHello("a.test"))}) {
    EXPECT_EQ(Inspect(hello + "more").sent, hello + "more");
  }
}

TEST(Inspector, SendsNothingOfAHelloForAnotherHost) {
  for (const std::string& hello : {RealHello("b.test"), InRecordsOfOneByte(RealHello("b.test"))}) {
    const Outcome outcome = Inspect(hello, {{"a.test", 443}, true});
    EXPECT_EQ(outcome.sent, "");
    EXPECT_THAT(outcome.refusal, HasSubstr("a connection to a.test"));
  }
}

TEST(Inspector, WhatNamesNoHostPassesOnlyOnAListedPort) {
  for (const std::string& bytes :
       {RealHello(nullptr), std::string("SSH-2.0-x\r\n"), std::string("hello"),
        std::string("GET / HTTP/1.0\r\n\r\n"), std::string("GET key\r\n")}) {
    EXPECT_THAT(Inspect(bytes).refusal, HasSubstr("names no host"));
    EXPECT_EQ(Inspect(bytes, {{"a.test", 22}, true}).sent, bytes);
  }
}

TEST(Inspector, ChecksEveryRequestOnAConnectionAndNoBody) {
  const std::string decoy = RequestTo("b.test");
  const std::string first =
      RequestTo("a.test:443", fmt::format("Content-Length: {}\r\n\r\n{}", decoy.size(), decoy)) +
      RequestTo("a.test", fmt::format("Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n",
                                      decoy.size(), decoy));
  EXPECT_EQ(Inspect(first).sent, first);
  const Outcome outcome = Inspect(first + decoy);
  EXPECT_EQ(outcome.sent, first);
  EXPECT_NE(outcome.refusal, "");
}

TEST(Inspector, RefusesOtherWaysToNameAnotherHost) {
  for (const std::string& request :
       {RequestTo("a.test", "hOsT: b.test\r\n\r\n"), RequestTo("a.test@b.test"),
        "\r\n" + RequestTo("b.test"),
        std::string("GET http://b.test/ HTTP/1.1\r\nHost: a.test\r\n\r\n"),
        std::string("GET https://b.test/ HTTP/1.1\r\nHost: a.test\r\n\r\n"),
        std::string("CONNECT b.test:443 HTTP/1.1\r\nHost: a.test\r\n\r\n"),
        std::string("GET / HTTP/1.1\nHost: b.test\n\n")}) {
    const Outcome outcome = Inspect(request, {{"a.test", 80}, true});
    EXPECT_EQ(outcome.sent, "") << request;
    EXPECT_NE(outcome.refusal, "") << request;
  }
}

TEST(Inspector, LetsAWebSocketThroughAfterItsRequest) {
  const std::string bytes =
      RequestTo("a.test", "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n\x81\1x");
  EXPECT_EQ(Inspect(bytes).sent, bytes);
}

TEST(Inspector, AskingForAnUpgradeDoesNotEndTheChecks) {
  const std::string first = RequestTo("a.test", "Connection: Upgrade\r\nUpgrade: x\r\n\r\n");
  const Outcome outcome = Inspect(first + RequestTo("b.test"));
  EXPECT_EQ(outcome.sent, first);
  EXPECT_NE(outcome.refusal, "");
}

TEST(Inspector, GivesAProxyWholeUrlsAndAServerPaths) {
  EXPECT_EQ(Inspect(RequestTo("a.test"), {{"a.test", 80}, false, true}).sent,
            "POST http://a.test:80/x HTTP/1.1\r\nHost: a.test\r\n\r\n");
  EXPECT_EQ(Inspect("GET http://a.test HTTP/1.1\r\n\r\n").sent, "GET / HTTP/1.1\r\n\r\n");
}

TEST(Inspector, HoldsNoMoreThanItsLimit) {
  EXPECT_THAT(ErrorOf(Inspector(Expectation{{"a.test", 80}})
                          .Feed("GET /" + std::string(kMaxInspectedHead, 'x'))),
              HasSubstr("too large"));
}

TEST(Inspector, NoDamageToAHelloGetsAnotherNamePast) {
  const std::string hello = RealHello("b.test");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  for (int round = 0; round < 5000; ++round) {
    std::string damaged = hello;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    EXPECT_EQ(Inspector(Expectation{{"a.test", 443}}).Feed(damaged).value_or(""), "");
  }
}

const std::string kQueryHead("\x12\x34\1\0\0\1\0\0\0\0\0\0", 12);
const std::string kQuestionEnd("\0\0\1\0\1", 5);

TEST(Dns, AnswersWithTheQuestionAsItWasAsked) {
  const std::string question = "\1A\4test" + kQuestionEnd;
  const DnsQuery query = *ParseDnsQuery(kQueryHead + question + "additional");
  EXPECT_EQ(query.name, "a.test");
  EXPECT_EQ(DnsAnswer(query, Must(IpAddress::Parse("1.2.3.4"))),
            std::string("\x12\x34\x85\x80\0\1\0\1\0\0\0\0", 12) + question +
                std::string("\xc0\x0c\0\1\0\1\0\0\x0e\x10\0\4\1\2\3\4", 16));
  EXPECT_EQ(DnsNoSuchName(query), std::string("\x12\x34\x85\x83\0\1\0\0\0\0\0\0", 12) + question);
}

TEST(Dns, ADotInALabelMakesNoNameAndAShortPacketNoQuery) {
  const std::string packet = kQueryHead + "\6a.test" + kQuestionEnd;
  EXPECT_EQ(ParseDnsQuery(packet)->name, "");
  for (std::size_t size = 0; size < packet.size(); ++size) {
    EXPECT_FALSE(ParseDnsQuery(packet.substr(0, size))) << size;
  }
}

}  // namespace
}  // namespace cordon::net
