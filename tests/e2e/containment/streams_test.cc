#include "contained.h"

namespace cordon::test {
namespace {

using FileStreams = OnEachBackEnd;

TEST_P(FileStreams, TheirModesCannotBeChanged) {
  for (const char* redirection : {"0<", "1>", "2>>"}) {
    Sh("touch ~/file; chmod 644 ~/file");
    const std::string script = fmt::format(
        "perl -e 'open F, \"<&={}\"; chmod 0666, *F or die' {}~/file; stat -c %a ~/file",
        redirection[0], redirection);
    EXPECT_EQ(Sh(Exec() + script), "644");
    EXPECT_EQ(Sh(script), "666");
  }
}

TEST_F(Namespaces, InputCannotBeWrittenEvenWithoutLandlock) {
  const std::string profile = SaveProfile("extends = 'exec'\n[containment]\nwaive = ['landlock']");
  Put(home / "input", "given\n");
  const std::string script = "sh -c 'cat; echo changed >/proc/self/fd/0' <~/input; cat ~/input";
  EXPECT_EQ(Sh(Exec({"-p", profile}) + script), "given\ngiven");
  EXPECT_EQ(Sh(script), "given\nchanged");
}

TEST_P(FileStreams, OutputAndErrorsStayInOrder) {
  const std::string script = "sh -c 'for i in $(seq 2000); do echo $i; echo $i. >&2; done' ";
  Sh(Exec() + script + ">~/inside 2>&1; " + script + ">~/outside 2>&1; cmp ~/inside ~/outside");
}

TEST_P(FileStreams, WhatTheWorkerDidNotReadIsLeftForTheCaller) {
  for (const int lines : {5, 100'000}) {
    Sh(fmt::format("seq {} >~/list", lines));
    EXPECT_EQ(
        Sh("{ read a; " + Exec() + "true; " + Exec() +
           "sh -c 'read b; echo $b'; read c; echo $c; " + Exec() + "tail -n1; wc -c; } <~/list"),
        fmt::format("2\n3\n{}\n0", lines));
  }
}

TEST_P(FileStreams, OutputThatCouldNotBeWrittenFailsTheRun) {
  const Finished finished = Outside(Exec() + "echo lost 1<README.md");
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.err, testing::HasSubstr("cannot write the worker's output"));
}

TEST_P(FileStreams, DevNullIsNotRelayed) {
  EXPECT_EQ(
      Outside(Exec() + "test -c /dev/stdin -a -c /dev/stdout </dev/null >/dev/null").exit_code, 0);
}

CORDON_ON_EACH_BACK_END(FileStreams);

}  // namespace
}  // namespace cordon::test
