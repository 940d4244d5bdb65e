#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

class Manual : public Workspace {
 protected:
  Path Generate(const std::string& what, const std::string& name) const {
    Put(scratch / name, Cordon({"generate", what}).out);
    return scratch / name;
  }

  // What each line, when completed, must and must not offer.
  static void ExpectCompletions(const std::function<std::string(const std::string&)>& complete) {
    EXPECT_THAT(complete("cordon ver"), HasSubstr("verify"));
    EXPECT_THAT(complete("cordon check --ba"), HasSubstr("--base"));
    EXPECT_THAT(complete("cordon check --format sa"), HasSubstr("sarif"));
    EXPECT_THAT(complete("cordon run -p cla"), HasSubstr("claude"));
    EXPECT_THAT(complete("cordon run -p READ"), HasSubstr("README.md"));
    EXPECT_THAT(complete("cordon explain la"), HasSubstr("last"));
    EXPECT_THAT(complete("cordon log --ba"), testing::Not(HasSubstr("--base")));
  }
};

TEST_F(Manual, HasEveryOptionOfEveryVerb) {
  const Finished page = Outside(
      fmt::format("groff -man -ww -Tascii -P-cbou -rLL=500n {}", Generate("man", "cordon.1")));
  EXPECT_EQ(page.err, "");
  const std::string verbs = Sh(fmt::format("{} --help | awk '/^  /{{print $1}}'", CordonProgram()));
  for (const std::string_view verb : Split(verbs, '\n')) {
    const std::size_t start = page.out.find(fmt::format("\n   {}\n", verb));
    ASSERT_NE(start, std::string::npos) << verb;
    const std::string section = page.out.substr(start, page.out.find("--help", start) + 6 - start);
    const std::string options =
        Sh(fmt::format("{} {} --help | grep -E '^  -' | cut -c1-28 | grep -oE -- '--[a-z-]+'",
                       CordonProgram(), verb));
    for (const std::string_view option : Split(options, '\n')) {
      EXPECT_THAT(section, HasSubstr(option)) << verb;
    }
  }
}

TEST_F(Manual, CompletesInBash) {
  const Path script = Generate("bash", "cordon.bash");
  ExpectCompletions([&](const std::string& line) {
    return Sh(fmt::format(
        R"(bash -c '. {}; COMP_WORDS=({}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
           _cordon cordon "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}"')",
        script, line));
  });
}

TEST_F(Manual, CompletesInFish) {
  const Path script = Generate("fish", "cordon.fish");
  ExpectCompletions([&](const std::string& line) {
    return Sh(fmt::format(R"(fish --no-config -c 'source {}; complete -C "{}"')", script, line));
  });
}

// Zsh completes only at a terminal. The second key prints the line as the first has left it.
TEST_F(Manual, CompletesInZsh) {
  Put(home / ".zshrc",
      fmt::format("autoload compinit; fpath=({} $fpath); compinit -u -C\n"
                  "show() {{ print -r -- $BUFFER >{}; exit }}; zle -N show; bindkey '^T' show\n",
                  Generate("zsh", "zsh/_cordon").parent_path(), scratch / "line"));
  environment["TERM"] = "xterm";
  ExpectCompletions([&](const std::string& line) {
    Put(scratch / "drive", fmt::format(R"(zmodload zsh/zpty; zpty shell zsh -d -i
                                          zpty -r shell seen $'*\e\\[\\?2004h*'
                                          zpty -w -n shell $'{}\t\C-T'; zpty -r shell >/dev/null)",
                                       line));
    Outside(fmt::format("rm -f {}; timeout 60 zsh -f {}", scratch / "line", scratch / "drive"));
    return Get(scratch / "line");
  });
}

}  // namespace
}  // namespace cordon::test
