#include <utility>

#include "summary.h"

namespace cordon::shell {
namespace {

void ExpectChanges(std::initializer_list<std::pair<std::string_view, std::string_view>> cases) {
  for (const auto& [line, changes] : cases) EXPECT_EQ(ChangesOf(line), changes) << line;
}

TEST(Targets, OfRedirections) {
  ExpectChanges({{"a >b 2>>c &>d >|e 3<>f >&g {fd}>h", "b c d e f g h"},
                 {"a 2>&1 >&- 3>&2- <in >/dev/null", ""},
                 {"{ a; } >b; f() { a; } >c; >d", "b d c"},
                 {"cat <<E >b\n>c\nE", "b"},
                 {"a '>b' \\>c; [[ a > d ]]; ((a > e))", ""},
                 {"a >\"$OUT\"", "?"},
                 {"a <b >/dev/stderr", "/dev/stderr"},
                 {"exec 3<b; a >/dev/fd/3", "/dev/fd/3 ?"}});
}

TEST(Targets, AfterExpansion) {
  ExpectChanges({{R"(touch ~/a $HOME/b '~/c' ~"d" "$PWD/e")", "~/a ~/b ./~/c ./~d ./e"},
                 {"touch ~bob/a", "?"},
                 {"HOME=/x; touch ~/a", "/x/a"},
                 {"touch {a,../b}{1..2} {c}", "a1 a2 ../b1 ../b2 {c}"},
                 {"touch a{1..5000}", "?"},
                 {"touch {1.\\\n.3}", "?"},
                 {"d=..; f=$d/a; touch $f", "../a"},
                 {"f='a b'; touch $f \"$f\"", "a b a b"},
                 {"f=a; f=b true; (f=c); touch $f", "?"},
                 {"rm .g*/'[x]' 'a*'", "-glob:.g*/\\[x\\] -a*"},
                 {"for d in ../*/; do rm \"$d/a\"; done", "-glob:../*//a"},
                 {"for f in *; do touch \"$f.b\"; done", "?"},
                 {"shopt -s dotglob; rm *", "-glob:* ?"},
                 {"mkdir .a; touch .?/b", ".a glob:.?/b ?"}});
}

TEST(Targets, FollowTheDirectory) {
  ExpectChanges(
      {{"cd a && touch b /c", "a/b /c"},
       {"cd .. ; touch a", "../a"},
       {"cd a; touch ../b", "a/../b ../b?a"},
       {"cd a || exit; touch b", "a/b"},
       {"cd a || touch b", "b?a"},
       {"mkdir a; cd a; touch b; cd ..; touch c", "a a/b c"},
       {"rmdir a; cd a; touch b", "-a a/b b"},
       {"(cd ..); x=$(cd ..); cd .. & touch a", "a"},
       {"if a; then cd ..; fi; touch b", "../b b"},
       {"cd a && cd - && cd && touch b", "~/b"},
       {"pushd a && touch b && popd && touch c", "a/b c"},
       {"cd a/b/.. && touch c", "a/c"},
       {"cd -P a && cd .. && touch c", "a/../c"},
       {"for x in a; do continue; done; cd ..; for x in a b; do :; done; touch c", "../c"},
       {"eval cd ..; touch a", "../a"},
       {"sh -c 'cd ..'; touch a", "a"},
       {"env -C .. touch a", "../a"},
       {"cd \"$D\" && touch a /b", "/b ?"},
       {"CDPATH=/; cd a && touch b", "?"}});
  EXPECT_THAT(ChangesOf("while a; do cd ..; done; touch b"), testing::EndsWith("?"));
  EXPECT_THAT(ChangesOf("f() { cd ..; return; cd /; }; f; touch a"), testing::HasSubstr("../a"));
  EXPECT_THAT(ChangesOf("for x in a b; do cd ..; break; cd /; done; touch a"),
              testing::ContainsRegex("(^| )\\.\\./a"));
}

TEST(Targets, OfFileTools) {
  ExpectChanges({{"rm -rf a -- -b", "-a --b"},
                 {"touch -d now a; mkdir -pm 700 b; truncate -s0 c; tee -a d", "a b c d"},
                 {"chmod +x a; chmod -w b; chown -R ann c", "a b c"},
                 {"dd if=a of=~/b", "~/b"},
                 {"sed s/a/b/ c; sed -ni.bak p d; sed --in-pl -e p e", "d e"},
                 {"sed -n 's/a/b/w c' d", "c"},
                 {"cc -Wno-error -fopenmp a.c -o b", "b"},
                 {"sed \"$S\" a", "?"},
                 {"perl -pi -e a b", "b ?"},
                 {"sort a -o b; uniq c d; gzip e; gzip -c f", "b d e"},
                 {"tar xfC a.tar ..; tar -czf b.tgz c; tar tf d", "../. b.tgz"},
                 {"unzip a -d b; zip c d", "b/. c"},
                 {"curl -sSo a u; curl -o - u; wget -P b u", "a b/."},
                 {"patch a b; patch -p1 <c", "a . ?"},
                 {"find .. -name a -delete", ".. ?"},
                 {"find /a -exec cat {} \\; -fprint b", "b"},
                 {"a | xargs rm", "?"}});
}

TEST(Targets, OfCopiesIncludeTheNameInsideADirectory) {
  ExpectChanges({{"cp a b", "b b/a"},
                 {"cp x/.rc y/b .", "./.rc ./b"},
                 {"cp -t .. a; install -m755 b c/", "../a c/b"},
                 {"cp \"$A\" b.txt", "b.txt"},
                 {"cp \"$A\" ../", "../ ?"},
                 {"cp $A b.txt", "b.txt ?"},
                 {"mv ../a b/", "-../a b/a"},
                 {"mv -T a .tool", "-a .tool -.tool"},
                 {"rsync -a a/ ../b; rsync c host:d", "../b"},
                 {"ln -T a b", "-b a"},
                 {"ln -sfn /etc a", "-a"},
                 {"ln -sn /etc a; touch a/b", "-a /etc/b a/b ?"}});
}

TEST(Targets, OfGit) {
  ExpectChanges({{"git config core.hooksPath a", ".git/config"},
                 {"git -C a config --unset b.c", "a/.git/config"},
                 {"git config --global user.name a", "~/.gitconfig"},
                 {"git config set -f a b.c d", "a"},
                 {"git config user.email a; git config b.c; git config --get b.c d", ""},
                 {"git clone -b a u ../b; git worktree add -b c ../d main", "../b ../d"},
                 {"git rm a; git rm --cached b; git mv c d/", "-a -c d/c"}});
}

TEST(Targets, TooManyPatternsAreUnknown) {
  EXPECT_THAT(UnknownsOf("rm {1..128}*"), testing::IsEmpty());
  EXPECT_THAT(UnknownsOf("rm {1..129}*"), testing::SizeIs(1));
}

TEST(Targets, IncludeReads) {
  std::vector<std::string> reads;
  for (const Target& target : test::Must(Analyze("cat a - <b; head -n 1 c; grep x d $E")).targets) {
    EXPECT_EQ(target.use, Use::kRead);
    reads.push_back(target.path);
  }
  EXPECT_THAT(reads, testing::UnorderedElementsAre("a", "b", "c", "d"));
}

}  // namespace
}  // namespace cordon::shell
