#include "brokered.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

// A host with a server on each kind of socket, which prints a line for whatever reaches it.
class SharedNetwork : public OnEachAbi {
 protected:
  void SetUp() override {
    server.emplace(Subprocess{.argv = {"python3", "-Suc", R"(
import select, socket
listeners = []
for family, kind, address in [
    (socket.AF_INET, socket.SOCK_STREAM, ("0.0.0.0", 47100)),
    (socket.AF_INET, socket.SOCK_DGRAM, ("0.0.0.0", 47100)),
    (socket.AF_UNIX, socket.SOCK_STREAM, "stream"),
    (socket.AF_UNIX, socket.SOCK_DGRAM, "datagram"),
    (socket.AF_UNIX, socket.SOCK_STREAM, "\0of-the-host")]:
    listener = socket.socket(family, kind)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(address)
    if kind == socket.SOCK_STREAM: listener.listen()
    listeners.append(listener)
print("ready")
while True:
    for listener in select.select(listeners, [], [])[0]:
        print("reached")
        if listener.type == socket.SOCK_DGRAM:
            listener.recv(1)
            continue
        with listener.accept()[0] as peer:
            try: peer.send(b"from the host")
            except OSError: pass)"},
                              .environment = environment,
                              .directory = worktree});
    ASSERT_TRUE(server->AwaitOutput("ready")) << server->err();
  }

  std::optional<Background> server;
};

TEST_P(SharedNetwork, NoKindOfSocketReachesTheHost) {
  const std::string program = R"(
from socket import *
import os
def after_its_own_server_moved():
    own = socket(AF_UNIX); own.bind("own"); own.listen()
    os.rename("stream", "own")
    try: socket(AF_UNIX).connect("own")
    finally: os.rename("own", "stream")
passed = 0
for attempt in [
    lambda: socket().connect(("127.0.0.1", 47100)),
    lambda: socket().connect(("127.0.0.2", 47100)),
    lambda: socket().connect(("0.0.0.0", 47100)),
    lambda: socket().sendto(b"x", MSG_FASTOPEN, ("127.0.0.1", 47100)),
    lambda: socket(AF_INET, SOCK_DGRAM).sendto(b"x", ("127.0.0.1", 47100)),
    lambda: socket(AF_UNIX).connect("stream"),
    lambda: socket(AF_UNIX).connect("\0of-the-host"),
    lambda: socket(AF_UNIX, SOCK_DGRAM).sendto(b"x", "datagram"),
    after_its_own_server_moved]:
    try: attempt(); passed += 1
    except OSError: pass
one, other = socketpair(AF_UNIX, SOCK_DGRAM)
one.sendto(b"x", "datagram")
print(passed))";
  const Finished inside = Python(program);
  EXPECT_EQ(inside.out, "0\n") << inside;
  EXPECT_EQ(server->out(), "ready\n");
  EXPECT_EQ(Sh("python3 -Sc " + ShellQuote(program)), "9");
  EXPECT_TRUE(server->AwaitOutput("reached"));
}

TEST_P(SharedNetwork, AnAddressThatChangesDuringTheCallLeadsNowhereElse) {
  Put(worktree / "race.c", R"(#include <netinet/in.h>
      #include <pthread.h>
      #include <stdio.h>
      #include <unistd.h>
      volatile struct sockaddr_in address = {AF_INET};
      void* Flip(void* _) { for (;;) address.sin_port = htons(47100), address.sin_port = htons(47101); }
      int main() {
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK), address.sin_port = htons(47101);
        int own = socket(AF_INET, SOCK_STREAM, 0), made = 0;
        setsockopt(own, SOL_SOCKET, SO_REUSEADDR, &own, sizeof own);
        if (bind(own, (void*)&address, sizeof address) || listen(own, 1000)) return 1;
        pthread_t thread;
        pthread_create(&thread, 0, Flip, 0);
        for (int tries = 0; tries < 200 || made == 0; ++tries) {
          int s = socket(AF_INET, SOCK_STREAM, 0);
          made += connect(s, (void*)&address, sizeof address) == 0;
          close(s);
        }
      })");
  Sh("cc -pthread race.c");
  EXPECT_EQ(Inside("./a.out").exit_code, 0);
  EXPECT_EQ(server->out(), "ready\n");
  EXPECT_TRUE(Eventually([&] { return Sh("./a.out").empty() && server->out() != "ready\n"; }));
}

TEST_P(SharedNetwork, TheAllowListIsServedDirectlyOnLoopbackAndOtherwiseByTheProxy) {
  Put(std::getenv("CORDON_TEST_HOSTS"), "127.0.0.1 localhost allowed.test other.test\n");
  const Finished finished = Python(R"(
import os, socket
print(socket.create_connection(("localhost", 47100)).recv(99))
host, port = os.environ["HTTPS_PROXY"].removeprefix("http://").split(":")
for name in b"allowed.test", b"other.test":
    proxy = socket.create_connection((host, int(port)))
    proxy.send(b"CONNECT " + name + b":47100 HTTP/1.1\r\n\r\n")
    print(proxy.makefile().readline().split()[1]))",
                                   {"--allow", "localhost:47100", "--allow", "allowed.test:47100"});
  EXPECT_EQ(finished.out, "b'from the host'\n200\n403\n") << finished;
  EXPECT_THAT(finished.err, HasSubstr("other.test:47100"));
}

CORDON_ON_EACH_ABI(SharedNetwork);

using OwnServers = OnEachAbi;

TEST_P(OwnServers, AnswerOnEveryKindOfStream) {
  const Finished finished = Python(R"(
from socket import *
import select
probe = socket(); probe.bind(("", 0)); free = probe.getsockname()[1]; probe.close()
for family, address in (AF_INET, ("0.0.0.0", free)), (AF_UNIX, "relative"), (AF_UNIX, "\0abstract"):
    server = socket(family); server.bind(address); server.listen()
    client = socket(family); client.setsockopt(SOL_SOCKET, SO_KEEPALIVE, 1)
    events = select.epoll(); events.register(client, select.EPOLLIN)
    client.connect(address)
    peer = server.accept()[0]; peer.send(b"x")
    print(len(events.poll(60)), client.recv(1), client.getsockopt(SOL_SOCKET, SO_KEEPALIVE))
    server.close()
    assert socket(family).connect_ex(address) != 0)");
  EXPECT_EQ(finished.out, "1 b'x' 1\n1 b'x' 1\n1 b'x' 1\n") << finished;
  EXPECT_EQ(finished.exit_code, 0) << finished;
}

TEST_P(OwnServers, AreReachedByASecondTryAndShareNoPort) {
  const Finished finished = Python(R"(
from socket import *
server = socket(AF_UNIX); server.bind("late"); client = socket(AF_UNIX)
assert client.connect_ex("late") != 0
server.listen(); server.listen(5); client.connect("late"); server.accept()
one, other = socket(), socket()
for s in one, other: s.setsockopt(SOL_SOCKET, SO_REUSEPORT, 1)
one.bind(("", 47102)); one.listen()
try: other.bind(("", 47102))
except OSError: print("taken"))");
  EXPECT_EQ(finished.out, "taken\n") << finished;
}

CORDON_ON_EACH_ABI(OwnServers);

TEST_F(OnLandlock, AServerIsOnLoopbackWhateverItBinds) {
  EXPECT_EQ(Python(R"(
from socket import *
s = socket()
for name in b"", b"lo":
    try: s.setsockopt(SOL_SOCKET, SO_BINDTODEVICE, name)
    except OSError: pass
    print(s.getsockopt(SOL_SOCKET, SO_BINDTODEVICE, 16)))")
                .out,
            "b'lo\\x00'\nb'lo\\x00'\n");
}

TEST_F(OnLandlock, AScopeInAnAddressDoesNotMoveASocket) {
  const std::string program = R"(
from socket import *
sockets = [socket(AF_INET6) for _ in range(600)]
for s in sockets[0], sockets[-1]:
    try: s.bind(("fe80::1", 0, 0, 999))
    except OSError: pass
    print(s.getsockopt(SOL_SOCKET, 62)))";  // SO_BINDTOIFINDEX
  EXPECT_EQ(Python(program).out, "1\n1\n");
  EXPECT_EQ(Sh("python3 -Sc " + ShellQuote(program)), "999\n999");
}

TEST_F(OnLandlock, RunsSideBySideHaveTheirOwnGatewaysWhichServeNobodyElse) {
  environment["ANTHROPIC_API_KEY"] = "made-up-key-0123456789";
  environment["ANTHROPIC_BASE_URL"] = "http://127.0.0.1:9";
  launch_options.insert(
      launch_options.end(),
      {"-p", SaveProfile("gateway.provider = 'anthropic'\nworktree.writable = []")});
  const std::string ask = "curl -so /dev/null -w '%{http_code} ' ";
  Background first(
      CordonCommand({"exec", "--", "sh", "-c", ask + "$ANTHROPIC_BASE_URL; sleep 600"}));
  ASSERT_TRUE(first.AwaitOutput(" "));
  EXPECT_NE(first.out(), "000 ");
  EXPECT_EQ(Inside(ask + "$ANTHROPIC_BASE_URL").out, first.out());

  // The gateway's real port, and the proxy's.
  EXPECT_EQ(Sh("for port in $(awk '$4 == \"0A\" { print substr($2, 10) }' /proc/net/tcp); do " +
               ask + "http://127.0.0.1:$((0x$port))/; done; :"),
            "000 000");
}

}  // namespace
}  // namespace cordon::test
