#include "generator.h"

#include "cordon/base/text.h"

namespace cordon::shell {

std::string Generator::Fill(const std::string& form, int depth) {
  const std::string number = std::to_string(++forms_);
  std::string text;
  for (std::size_t at = 0; at < form.size(); ++at) {
    if (form[at] != '@') {
      text += form[at];
      continue;
    }
    switch (form[++at]) {
      case 'L':
        text += List(depth - 1);
        break;
      case 'S':
        text += Simple(depth - 1);
        break;
      case 'A':
        text += Argument(depth - 1);
        break;
      case 'Q':
        text += ShellQuote(List(depth - 1));
        break;
      case 'B':
        text += dice_.Pick({"pa one", "pb 'two words'", R"(pc; pa "\$x")", "pb \\`pc in\\`"});
        break;
      case 'N':
        text += number;
        break;
      default:
        text += {'@', form[at]};
    }
  }
  return text;
}

// Ends with a separator, so that anything may follow.
std::string Generator::List(int depth) {
  std::string list;
  for (std::size_t left = dice_.Below(2) + 1; left > 0; --left) {
    list += Statement(depth);
    if (!list.ends_with('\n') || list.ends_with("\\\n")) {
      list += dice_.Pick({"; ", "\n", " # ; px '\n", ";\n\n"});
    }
  }
  return list;
}

std::string Generator::Statement(int depth) {
  if (depth <= 0 || dice_.OneIn(4)) return Simple(depth);
  if (range_ == Range::kEverything && dice_.OneIn(3)) {
    return Fill(dice_.Pick({"cd sub", "cd missing", "cd sub && @S >../up@N", "cd sub || @S",
                            "if @S; then cd sub; fi", "cd sub && cd ..", "pushd sub && @S && popd",
                            "while @S; do @L break; done", "until pb; do @L break; done",
                            "for ((n@N = 0; n@N < 1; n@N++)); do @L done", "mkdir new@N; cd new@N",
                            "env -C sub touch f@N", "@S >sub/f@N"}),
                depth);
  }
  return range_ != Range::kSyntax && dice_.OneIn(2) ? Meaning(depth) : Syntax(depth);
}

std::string Generator::Syntax(int depth) {
  return Fill(dice_.Pick({"@S && @S", "@S || @S", "@S | @S", "@S &&\n@S || @S", "! @S", "( @L )",
                          "{ @L }", "{ @L } >f@N", "@S & wait", "if @L then @L else @L fi",
                          "if pb; then @L elif @S; then @L fi", "for i in a b; do @L done",

                          "case a in px) ;; a | b) @L ;& c) @L esac", "[[ -n @A && px < b ]]",
                          "@S <<E@N\npx '$( @S)'\n  `@B` \\$(px)\nE@Nx\nE@N\n",
                          "@S <<'E@N'\n$(px) `px` \\\nE@N\n", "@S <<-E@N && @S\n\t$(pc)\n\tE@N\n",
                          "pa <<A@N <<\"B@N\"\n$(pb)\nA@N\n$(px)\nB@N\n", "list=(a @A\nb)"}),
              depth);
}

std::string Generator::Meaning(int depth) {
  return Fill(dice_.Pick({"x=@A",
                          "y=@A",
                          "x=one; y='two  words'",
                          "x+=more",
                          "export y=three",
                          "@S && x=four",
                          "( x=five )",
                          "x=six @S",
                          "unset x",
                          "read x <<<seven",
                          "pa $x \"$y\" ${x}z",
                          "x=g@N; @S >$x",
                          "p=pc; $p @A",
                          "p='pa b'; $p",
                          "for x in c 'd e'; do pb $x; @L done",
                          "for x in f g; do @S && break; done",
                          "g@N() { @L pa \"$@\" $1; }; g@N @A b",
                          "g@N() { local x=h; @L }; g@N",
                          "g@N() { x=i; @S && return; x=j; }; g@N; pc $x",
                          "eval @Q",
                          "bash -c @Q",
                          "bash -c 'pa \"$1\"' zero @A",
                          "bash <<<@Q",
                          "echo pa piped | bash",
                          "env k=v @S",
                          "timeout 60 nice -n 1 @S",
                          "command @S",
                          "( exec @S )",
                          "echo k | xargs pa",
                          "find . -maxdepth 0 -exec pb {} \\;",
                          "( trap @Q EXIT )",
                          "touch f@N{a,b}",
                          "@S | tee f@N",
                          "pa $(echo l m)",
                          ": >f@N; cp f@N h@N; mv h@N i@N"}),
              depth);
}

std::string Generator::Simple(int depth) {
  std::string command = dice_.Pick({"pa", "pb", "pc"});
  if (range_ != Range::kSyntax) command = Disguised(command);
  for (std::size_t left = dice_.Below(3); left > 0; --left) {
    command += dice_.Pick({" ", " ", "\t", " \\\n"}) + Argument(depth);
  }
  if (dice_.OneIn(4)) command += Fill(dice_.Pick({" >f@N", " 2>>'f @N'", " 2>&1", " &>f@N"}), 0);
  return command;
}

std::string Generator::Argument(int depth) {
  if (depth > 0 && dice_.OneIn(3)) {
    return Fill(dice_.Pick({"$( @L)", "\"a $( @L) b\"", "`@B`", "\"`@B`\"", "${none:-$( @S)}",
                            "\"${none:-`@B`}\"", "$((1 + $(pa)0))", "<( @S)"}),
                depth);
  }
  if (dice_.OneIn(2)) return Disguised(dice_.Pick({"px", "word", "-o"}));
  return dice_.Chain(
      2, {"''", "'; px'", "\"&& px\"", "\\;px", "'$(px)'", R"("\`px\`")", "a#b", "\\ ", R"($'a\\')",
          R"($'\'\t')", R"("a\b\"")", "{a,b}", "{1..3}", "x{,{c,d}}", "{}", "'\n'", "done", "é"});
}

std::string Generator::Disguised(const std::string& word) {
  std::string disguised;
  for (const char letter : word) {
    const std::string form = dice_.Pick(
        {"{0}", "{0}", "{0}", "{0}", "'{0}'", "\"{0}\"", "\\{0}", "{0}\\\n", "$'\\{1:o}'"});
    disguised += fmt::format(fmt::runtime(form), letter, static_cast<int>(letter));
  }
  return disguised;
}

std::string Generator::Damage(std::string script) {
  for (std::size_t left = dice_.Below(3) + 1; left > 0; --left) {
    const std::size_t at = dice_.Below(script.size());
    if (dice_.OneIn(4)) {
      script.erase(at, 1);
    } else {
      script.insert(at,
                    dice_.Pick({"\\\n", "\\\n", "\\", "'",  "\"",   "`",    "''",   "\"\"", "#",
                                " #",   " ",    "\n", "\r", ";",    "&",    "|",    "(",    ")",
                                "{",    "}",    ",",  "$",  "$x",   "=",    "<",    ">",    "<<E\n",
                                "!",    "[",    "]",  "-",  " px ", ";px;", "$(px)"}));
    }
  }
  return script;
}

}  // namespace cordon::shell
