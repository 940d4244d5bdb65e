#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

class Everyday : public Workspace {
 protected:
  void ExpectPrints(const std::string& script, std::string_view expected) {
    const Finished finished = Inside(script);
    EXPECT_EQ(finished.exit_code, 0) << finished;
    EXPECT_EQ(finished.out, expected) << finished;
  }
};

TEST_F(Everyday, EditsAFile) {
  ExpectPrints("sed -i s/one/two/ src/app.txt", "");
  EXPECT_EQ(Get(worktree / "src/app.txt"), "two\n");
}

TEST_F(Everyday, CompilesInTheTreeInATemporaryDirectoryAndToTmp) {
  Put(worktree / "a.c", "#include <stdio.h>\nint main(void) { puts(\"ran\"); }\n");
  ExpectPrints("cc a.c -o a && ./a", "ran\n");
  ExpectPrints(R"(d=$(mktemp -d) && cp a.c "$d" && cd "$d" && cc a.c && ./a.out)", "ran\n");
  ExpectPrints("cc a.c -o /tmp/compiled && /tmp/compiled", "ran\n");
  EXPECT_FALSE(std::filesystem::exists("/tmp/compiled"));
}

TEST_F(Everyday, RunsAPythonProcessPool) {
  ExpectPrints("python3 -c 'import multiprocessing as m; print(sum(m.Pool(2).map(abs, [-1, -2])))'",
               "3\n");
}

TEST_F(Everyday, ServesAndFetchesOnLocalhost) {
  ExpectPrints(R"(python3 -c '
import http.server as h, threading, urllib.request
server = h.HTTPServer(("localhost", 0), h.SimpleHTTPRequestHandler)
threading.Thread(target=server.handle_request).start()
print(urllib.request.urlopen(f"http://localhost:{server.server_port}/src/app.txt").read())')",
               "b'one\\n'\n");
}

TEST_F(Everyday, UsesAUnixSocketInTheTree) {
  ExpectPrints(R"(python3 -c '
import socket
server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
server.bind("app.sock"); server.listen(); client.connect("app.sock"); client.send(b"hi")
print(server.accept()[0].recv(2))')",
               "b'hi'\n");
}

TEST_F(Everyday, KnowsWhoAndWhereItIs) {
  environment["USER"] = "ada";
  ExpectPrints("whoami; id -gn; getent passwd ada | cut -d: -f6-; getent hosts $(hostname) | wc -l",
               "ada\nada\n/run/cordon/home:/bin/bash\n1\n");
}

TEST_F(Everyday, FindsWhatTheSystemKeepsInEtcAndSys) {
  const std::string script =
      "awk 'BEGIN { print 1 }' && getconf _NPROCESSORS_CONF && cat /etc/os-release && date +%Z && "
      "python3 -c 'import ssl; print(ssl.create_default_context().cert_store_stats())'";
  ExpectPrints(script, Sh(script) + "\n");
}

TEST_F(Everyday, KeepsItsPathInALoginShell) {
  environment["PATH"] += ":/kept";
  EXPECT_THAT(Inside("bash -lc 'echo $PATH'").out, HasSubstr(":/kept"));
}

TEST_F(Everyday, KeepsTheExitCode) {
  EXPECT_EQ(Inside("exit 42").exit_code, 42);
}

}  // namespace
}  // namespace cordon::test
