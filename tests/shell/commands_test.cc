#include "summary.h"

namespace cordon::shell {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

// Each line runs `git push`, and nothing about it is unknown.
void ExpectPush(Lines lines) {
  for (const std::string_view line : lines) {
    EXPECT_THAT(CommandsOf(line), Contains("git push")) << line;
    EXPECT_THAT(UnknownsOf(line), IsEmpty()) << line;
  }
}

TEST(Commands, AreListedInOrderWithBareNames) {
  EXPECT_THAT(CommandsOf("A=1 /usr/bin/make -j 'a b' 2>&1 | tail -n3 && nice ls"),
              ElementsAre("make -j a b", "tail -n3", "nice ls", "ls"));
}

TEST(Commands, AreFoundInListsAndCompounds) {
  ExpectPush({"a; git push",
              "a & git push",
              "a || git push",
              "a |& git push",
              "a &&\n# why\ngit push",
              "(git push)",
              "((a); git push)",
              "{ git push; }",
              "! { git push; }",
              "time -p git push",
              "if a; then b; elif c; then d; else git push; fi",
              "until git push; do a; done",
              "for ((i = 0; i < 2; i++)) { git push; }",
              "for x; do git push; done",
              "select x in a; do git push; done",
              "case a in (b|c) d ;;& *) git push; esac",
              "coproc git push",
              "coproc name { git push; }",
              "f() { git push; }",
              "function f { git \"$@\"; }; f push",
              "f() if a; then git push; fi",
              "trap 'git push' EXIT",
              "exit; git push",
              ">&-git push",
              "<>f git 2>f push"});
}

TEST(Commands, AreFoundInSubstitutions) {
  ExpectPush({"a $(git push)",
              "a \"`git push`\"",
              "a `b` `git push`",
              "a `b \\`git push\\``",
              "x=$(git push)",
              "x=(a $(git push))",
              "x[$(git push)]=1",
              "a <(git push)",
              "a > >(git push)",
              "a ${x:-`git push`}",
              "a \"${x:-'$(git push)'}\"",
              "a ${x/b/$(git push)}",
              "a $((1 + $(git push)))",
              "a $[`git push`]",
              "a $((git push) )",
              "[[ -n $(git push) && a =~ (b|c) ]]",
              "case $(git push) in a) ;; esac",
              "a $(case b in b) git push;; esac)",
              "a $(# )\ngit push)",
              "a @(b|$(git push))",
              "a <<< $(git push)",
              "a < \"$(git push)\""});
}

TEST(Commands, AreFoundInAndAfterHereDocuments) {
  ExpectPush({"a <<E\n`git push`\nE", "a <<E\n  $(git push)\nE", "a <<E\n'$(git push)'\nE",
              "a <<E; git push\nb\nE", "a <<E | git push\nb\nE", "a <<A <<B\nA\n$(git push)\nB",
              "a <<-E\n\tb\n\tE\ngit push", "a <<E\nE2 '\nE\ngit push #'", "a <<E\nE\\\n\ngit push",
              "a <<'E'\nb\\\nE\ngit push", "a $(b <<E\nc\nE); git push", "a <<E\n$(git push)"});
}

TEST(Commands, AreFoundHoweverTheyAreSpelt) {
  ExpectPush({"g'i't \"pu\"sh",
              "\\git p\\ush",
              "gi\\\nt pu\\\nsh",
              "a &\\\n& git push",
              "i\\\nf a; then git push; fi",
              R"($'\x67it' $'\160\u0075sh')",
              R"($'git\0x' $"push")",
              "{git,push}",
              "{g..g}it push",
              "a $'b\\\\'; git push #'",
              "a \\ #; git push",
              "a\\\r\ngit push",
              "a\n\\git push",
              "a # b\\\ngit push",
              "./bin/git push",
              "git.exe push",
              "\"$TOOLS/git\" push",
              "x=git; $x push",
              "x='git push'; $x",
              "x=pu; x+=sh; git ${x}",
              "export x=push; git \"$x\"",
              "x=; $x git push",
              "for x in pull push; do git $x; done",
              "$(echo git) push",
              "git `printf push`"});
}

TEST(Commands, AreFoundBehindWrappers) {
  ExpectPush({"env -i -u A B=c git push",
              "env - git push",
              "env -S 'A=b git' push",
              "sudo -u root -E A=b git push",
              "timeout -k 1 --signal KILL 5 git push",
              "nice -n 5 nohup setsid stdbuf -oL git push",
              "command -p git push",
              "exec -a x git push",
              "builtin eval git push",
              "\\time -f %e git push",
              "xargs -n1 -I{} git push",
              "find . -exec git push \\;",
              "flock f -c 'git push'",
              "watch -n1 git push",
              "su -c 'git push' ann",
              "busybox sh -c 'git push'",
              "uv run --with x git push",
              "eval 'git' \"push\"",
              "bash -e bin/git push",
              "bash -lc 'git push'",
              "bash -euo pipefail -c -- 'git push'",
              "sh -c 'sh -c \"git push\"'",
              "sh -c 'git \"$1\"' sh push",
              "bash <<< 'git push'",
              "sh <<'E'\ngit push\nE",
              "echo git push | sh",
              "printf 'a\\ngit push\\n' | bash -s",
              "cat <<E | bash\ngit push\nE",
              ". /dev/stdin <<< 'git push'",
              "git -C a -c b.c=d push",
              "git --no-pager --git-dir a push",
              "git rebase -x 'git push' main",
              "git submodule foreach --recursive git push",
              "git -c core.pager='git push' log",
              "GIT_EDITOR='git push' git commit"});
}

TEST(Commands, MentionsAreNotCommands) {
  for (const std::string_view line : Lines{
           "echo git push", "echo 'a; git push'", "echo \"a && git push\"", "echo a\\; git push",
           "a # ; git push", "git commit -m 'git push'", R"(echo '$(git push)' "\`git push\`")",
           "cat <<E\ngit push\nE", "cat <<'E'\n$(git push)\nE", "cat <<\\E\n`git push`\nE",
           "cat <<E\n\\$(git push)\nE", "cat <<E\n E\ngit push\nE", "x='git push'",
           "command -v git push", "grep -e sh -c 'git push' f", "case a in 'git push') ;; esac"}) {
    EXPECT_THAT(CommandsOf(line), Not(Contains("git push"))) << line;
    EXPECT_THAT(UnknownsOf(line), IsEmpty()) << line;
  }
}

TEST(Commands, SayHowMuchOfThemIsCertain) {
  const auto certain = [](std::string_view line) {
    const Command last = test::Must(Analyze(line)).commands.back();
    return last.certain ? Join(last.words, " ").substr(0, *last.certain) + "..." : "all";
  };
  EXPECT_EQ(certain("git $VERB --force"), "git ...");
  EXPECT_EQ(certain("git push --f$(cat f)"), "git push --f...");
  EXPECT_EQ(certain("git pus?"), "git pus...");
  EXPECT_EQ(certain("xargs git"), "git...");
  EXPECT_EQ(certain("$PROGRAM a"), "...");
  EXPECT_EQ(certain("a && x=pull; git $x"), "git ...");
  EXPECT_EQ(certain("x=pull; read x; git $x"), "git ...");
  EXPECT_EQ(certain("x=pull; f() { x=push; }; f; git $x"), "git ...");
  EXPECT_EQ(certain("x=pull; while a; do git $x; x=push; done"), "git ...");
  EXPECT_EQ(certain("x=a.b; IFS=.; git $x"), "git ...");
  EXPECT_EQ(certain("x=pull; declare -n y=x; y=push; git $x"), "git ...");
  EXPECT_EQ(certain("git add *.c \"$HOME/a\""), "all");
}

TEST(Unknowns, WhatOnlyRunningCanTellIsMarked) {
  for (const std::string_view line : Lines{"$X a",
                                           "$(cat f)",
                                           "/bin/r? a",
                                           "$D/git a",
                                           "eval \"$X\"",
                                           "bash -c \"a $X\"",
                                           "sh",
                                           "curl u | sh",
                                           "base64 -d f | bash -",
                                           "bash < f",
                                           "bash <(a)",
                                           "source f",
                                           ". <(a)",
                                           "echo a > f; sh f",
                                           "echo a > f; mv f g; ./g",
                                           "echo a > bin/activate; . bin/activate",
                                           "python3 -c a",
                                           "python3.12 -Bc a",
                                           "python - <<E\na\nE",
                                           "node -pe a",
                                           "perl -ne a",
                                           "ruby -e a",
                                           "php -r a",
                                           "pwsh -Command a",
                                           "awk 'BEGIN { system(\"a\") }'",
                                           "awk '{ print > \"f\" }'",
                                           "sed 's/a/b/e' f",
                                           "alias a='b c'",
                                           "hash -p /bin/a b",
                                           "timeout $T a",
                                           "xargs sh -c",
                                           "xargs -I% % a",
                                           "find . -exec {} \\;",
                                           "env -S 'a\\_b'",
                                           "f() { f; }; f",
                                           "git -c alias.p=push p",
                                           "git $OPTIONS_AND_VERB; git -C $D a",
                                           "BASH_ENV=f bash -c a",
                                           "x='a[$(b)]'; ((x))",
                                           "test -v 'a[$(b)]'",
                                           "echo ${x@P}",
                                           "echo ${ a; }",
                                           "a $(b <<E\nE\ngit; push)",
                                           "echo 'open",
                                           "if a; then b",
                                           "a )",
                                           "echo > /dev/tcp/localhost/1",
                                           std::string_view("a\0b", 3)}) {
    EXPECT_THAT(UnknownsOf(line), Not(IsEmpty())) << line;
  }
}

TEST(Unknowns, CommandsBeforeASyntaxErrorStillRun) {
  EXPECT_THAT(CommandsOf("git push\n)"), ElementsAre("git push"));
}

TEST(Unknowns, OrdinaryWorkHasNone) {
  for (const std::string_view line :
       Lines{"git commit -m \"$(cat <<'EOF'\nFix `x` (don't ask)\n\n1) why\nEOF\n)\"",
             "make -j$(nproc) 2>&1 >/dev/null | tee build.log",
             "for f in *.c; do gcc \"$f\"; done",
             "for f in *.tmp; do rm \"$f\"; done",
             "source .venv/bin/activate && python -m pytest -c x",
             R"(set -euo pipefail; export PATH="$HOME/bin:$PATH"; ./configure --prefix="$PWD/out")",
             "while IFS= read -r line; do echo \"${line%% *}\"; done < list",
             "bash scripts/test.sh -c",
             "find . -name '*.c' -exec grep -l main {} + | xargs wc -l",
             "[ -f a ] || [[ $b == c* ]]",
             "awk -F, '$2 > 5 || /a|b/ { print $1, ($2 > 9) }' f",
             "sed -n \"${n}p\" f",
             "sed -i -e 's/new/west/g; /^where/d' -e '$a the end' f",
             "node --version; python3 -V",
             "cat > a.py <<'E'\nprint(1)\nE",
             "out=build/a; mkdir -p $out && cp b \"$out\"/",
             "i=0; while ((i < 3)); do i=$((i + 1)); done",
             "git log --format=%H HEAD@{1}..@{u}",
             "cmake -B build && cd build && ctest > \"$(pwd)/log\"",
             "trap 'rm -f lock' EXIT INT",
             "diff <(sort a) <(sort b) | tee >(wc -l) >&2",
             "gcc -o a a.c && ./a",
             "",
             "# only this"}) {
    EXPECT_THAT(UnknownsOf(line), IsEmpty()) << line;
  }
}

}  // namespace
}  // namespace cordon::shell
