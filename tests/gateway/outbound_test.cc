#include <future>

#include "gateway_test.h"
#include "outbound/client.h"

namespace cordon::test {
namespace {

TEST(Url, IsTakenApart) {
  const net::Url url = Must(net::ParseUrl("HTTPS://me:a%3Ab@Example.TEST:8443?q=1#part"));
  EXPECT_EQ(url.Origin(), "https://example.test:8443");
  EXPECT_EQ(url.target, "/?q=1");
  EXPECT_EQ(url.user_info, "me:a:b");
  EXPECT_EQ(Must(net::ParseUrl("http://[::1]/a")).Endpoint(), "[::1]:80");
  EXPECT_EQ(Must(net::ParseUrl("http://[::1]:80/a")).Authority(), "[::1]");
}

TEST(Url, IsRefusedWhenMalformed) {
  for (const char* text :
       {"", "http", "ftp://a", "http://", "http://a:0", "http://a:65536",
        "http://a:", "http://a/b c", "http://a/\r\n", "http://[::1", "http://a\\b"}) {
    EXPECT_FALSE(net::ParseUrl(text)) << text;
  }
}

TEST(Proxy, IsSkippedForLoopbackAndWhatNoProxyCovers) {
  const net::OutboundSettings settings{.https_proxy = "proxy.test:3128",
                                       .no_proxy = "corp.test, .lab.test,one.test:8443,10.0.0.0/9"};
  const auto proxied = [&](const std::string& host) {
    return Must(net::ProxyFor(settings, Must(net::ParseUrl("https://" + host)))).has_value();
  };
  for (const char* host : {"corp.test", "a.corp.test", "a.lab.test", "one.test:8443", "10.127.0.1",
                           "localhost", "127.0.0.2", "[::1]"}) {
    EXPECT_FALSE(proxied(host)) << host;
  }
  for (const char* host : {"notcorp.test", "one.test", "10.128.0.1", "127.0.0.1.test"}) {
    EXPECT_TRUE(proxied(host)) << host;
  }
  EXPECT_THAT(ErrorOf(net::ProxyFor({.https_proxy = "socks5://me:secret@proxy.test"},
                                    Must(net::ParseUrl("https://a.test")))),
              testing::AllOf(HasSubstr("HTTPS_PROXY must have"), Not(HasSubstr("secret"))));
}

class Client : public testing::Test {
 protected:
  Result<net::Response> Fetch(Duration time = std::chrono::minutes(1)) {
    std::promise<Result<net::Response>> response;
    loop.Run([&] {
      client.Fetch({.url = Must(net::ParseUrl(upstream.url())), .body = "ping"}, {time, 10},
                   [&](Result<net::Response> result) { response.set_value(std::move(result)); });
    });
    auto result = response.get_future().get();
    loop.Run([] {});
    return result;
  }

  Upstream upstream;
  Loop loop;
  net::HttpClient client{loop.io(), {}};
};

TEST_F(Client, KeepsToItsBounds) {
  upstream.AlwaysRespond(200, "0123456789");
  EXPECT_EQ(Must(Fetch()).body, "0123456789");
  upstream.AlwaysRespond(200, "0123456789a");
  EXPECT_EQ(Fetch().error().code, EFBIG);
  upstream.Handle([](const HttpMessage&, Peer& peer) { peer.AwaitClose(); });
  EXPECT_EQ(Fetch(std::chrono::milliseconds(20)).error().code, ETIMEDOUT);
}

TEST_F(Client, SendsAgainWhenAKeptConnectionClosesUnderIt) {
  upstream.Handle([this](const HttpMessage&, Peer& peer) {
    if (upstream.requests().size() == 2) {
      peer.Close();
      return;
    }
    peer.Respond(200, "pong");
  });
  EXPECT_EQ(Must(Fetch()).body, "pong");
  EXPECT_EQ(Must(Fetch()).body, "pong");
  EXPECT_EQ(upstream.connections(), 2U);
}

}  // namespace
}  // namespace cordon::test
