#include "contained.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

class OrdinaryWork : public Contained {
 protected:
  void ExpectPrints(const std::string& script, std::string_view text) const {
    const Finished finished = Inside(script);
    EXPECT_EQ(finished.exit_code, 0) << finished;
    EXPECT_THAT(finished.out, HasSubstr(text)) << finished;
  }
};

TEST_F(OrdinaryWork, TheLeakCheckerFindsALeak) {
  Put(worktree / "a.c",
      "#include <stdlib.h>\nint main(int n, char** v) { while (--n) *v = malloc(7); *v = 0; }");
  ExpectPrints("cc -fsanitize=address a.c && ./a.out && ! ./a.out 1 2 3 2>&1",
               "detected memory leaks");
}

TEST_F(OrdinaryWork, NodeServesAndFetchesOnLocalhost) {
  Put(worktree / "a.js", R"(
      require('http').createServer((_, reply) => reply.end('served')).listen(80, async () => {
        console.log(await (await fetch('http://localhost/')).text());
        process.exit();
      });)");
  ExpectPrints("node a.js", "served");
}

TEST_F(OrdinaryWork, PythonHasProcessPoolsPtysAndSockets) {
  ExpectPrints(R"(python3 -c '
import multiprocessing, os, socket
os.openpty()
server = socket.socket(socket.AF_UNIX)
server.bind("/tmp/s")
server.listen()
socket.socket(socket.AF_UNIX).connect("/tmp/s")
print(multiprocessing.Pool(2).map(abs, [-1, -2]))')",
               "[1, 2]");
}

TEST_F(OrdinaryWork, FilesAreCopiedAndArchivedWithTheirModes) {
  ExpectPrints(
      "cp -a src b 2>&1 && tar c b | tar x -C /tmp 2>&1 && install -m 751 b/app.txt c && "
      "sed -i s/one/two/ c 2>&1 && stat -c %a c",
      "751");
}

TEST_F(OrdinaryWork, TheNetworkCanBeInspected) {
  ExpectPrints("/bin/ip addr", "127.0.0.1");
}

}  // namespace
}  // namespace cordon::test
