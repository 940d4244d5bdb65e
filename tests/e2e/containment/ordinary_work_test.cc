#include "contained.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

class OrdinaryWork : public OnEachBackEnd {
 protected:
  void ExpectPrints(const std::string& script, std::string_view text) const {
    const Finished finished = Inside(script);
    EXPECT_EQ(finished.exit_code, 0) << finished;
    EXPECT_THAT(finished.out, HasSubstr(text)) << finished;
  }
};

TEST_P(OrdinaryWork, TheLeakCheckerFindsALeak) {
  Put(worktree / "a.c",
      "#include <stdlib.h>\nint main(int n, char** v) { while (--n) *v = malloc(7); *v = 0; }");
  ExpectPrints("cc -fsanitize=address a.c && ./a.out && ! ./a.out 1 2 3 2>&1",
               "detected memory leaks");
}

TEST_P(OrdinaryWork, NodeServesAndFetchesOnLocalhost) {
  Put(worktree / "a.js", R"(
      require('http').createServer((_, reply) => reply.end('served')).listen(80, async () => {
        console.log(await (await fetch('http://localhost/')).text());
        process.exit();
      });)");
  ExpectPrints("node a.js", "served");
}

TEST_P(OrdinaryWork, PythonHasProcessPoolsPtysAndSockets) {
  ExpectPrints(R"(python3 -c '
import multiprocessing, os, socket, tempfile
os.openpty()
server = socket.socket(socket.AF_UNIX)
server.bind(tempfile.gettempdir() + "/s")
server.listen()
socket.socket(socket.AF_UNIX).connect(server.getsockname())
print(multiprocessing.Pool(2).map(abs, [-1, -2]))')",
               "[1, 2]");
}

TEST_P(OrdinaryWork, FilesAreCopiedAndArchivedWithTheirModes) {
  ExpectPrints(
      "cp -a src b 2>&1 && tar c b | tar x -C $(mktemp -d) 2>&1 && install -m 751 b/app.txt c && "
      "sed -i s/one/two/ c 2>&1 && stat -c %a c",
      "751");
}

TEST_P(OrdinaryWork, TheCLibraryHasTemporaryFilesAndKnowsTheUser) {
  Put(worktree / "a.c", R"(#include <pwd.h>
      #include <stdio.h>
      #include <unistd.h>
      int main() { return !tmpfile() || !getpwuid(getuid()) || puts("fine") < 0; })");
  ExpectPrints("cc a.c && ./a.out", "fine");
}

TEST_P(OrdinaryWork, ItsOwnProcessesCanBeListedAndStopped) {
  ExpectPrints(
      "sleep 600.7 & until pgrep -f 'sleep 600[.]7$'; do :; done; kill $!; wait $!; echo $?",
      "143");
}

TEST_P(OrdinaryWork, GitCommitsAndLeavesOtherRefsAlone) {
  const std::string before = Sh("git rev-parse main; cat .git");
  ExpectPrints(
      "echo x >new && git add new && git commit -qm new && git update-ref refs/heads/main HEAD && "
      "git init -q $HOME/other && git -C $HOME/other status -sb",
      "No commits yet");
  EXPECT_EQ(Sh("git rev-parse main; cat .git"), before);
  EXPECT_EQ(Sh("git log -1 --format=%s work; git status --porcelain"), "new");
}

TEST_P(OrdinaryWork, TheHookAnswers) {
  ExpectPrints(R"(echo '{"tool_name": "Bash", "tool_input": {"command": "git push -f"}}' |
      $CORDON_HOOK claude 2>&1; [ $? = 2 ])",
               "force-push");
}

TEST_P(OrdinaryWork, AWriteToTmpIsAllowedOrPointedElsewhere) {
  ExpectPrints(R"(echo '{"tool_name": "Write", "tool_input": {"file_path": "/tmp/x"}}' |
      $CORDON_HOOK claude 2>reason && touch /tmp/x || grep "files go in $TMPDIR" reason && echo fine)",
               "fine");
}

TEST_P(OrdinaryWork, TheNetworkCanBeInspected) {
  ExpectPrints("/bin/ip addr", "127.0.0.1");
}

CORDON_ON_EACH_BACK_END(OrdinaryWork);

}  // namespace
}  // namespace cordon::test
