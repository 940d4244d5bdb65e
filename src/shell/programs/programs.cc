#include "programs.h"

#include <algorithm>
#include <array>

namespace cordon::shell {
namespace {

constexpr Order kFirst = Order::kOptionsFirst;

constexpr ValueOptions kCopyValues = {"St", "suffix target-directory"};
constexpr ValueOptions kOwnerValues = {"", "from reference"};
constexpr ValueOptions kCompressorValues = {"STo", "suffix threads"};
// A compiler does not bundle letters: -Wno-error holds no -o.
constexpr ValueOptions kCompilerValues = {"oDILUlx", "", "BEFMOSWXacdefgimnprstuvwz"};
constexpr ValueOptions kAwkValues = {"FvfeilE", "field-separator assign file source include load"};
constexpr ValueOptions kGrepValues = {"efmABCdD", "regexp file max-count include exclude-dir"};
constexpr ValueOptions kNodeValues = {"erC", "eval require import loader conditions input-type"};
constexpr ValueOptions kUserValues = {"cgGsuw", "command session-command group shell user"};

constexpr auto kFileTools = std::to_array<Program>({
    {"base64", ReadsOperands, {"w", "wrap"}},
    {"bunzip2", ExamineCompressor},
    {"bzip2", ExamineCompressor},
    {"cat", ExamineCat},
    {"chgrp", ExamineAttributes, kOwnerValues},
    {"chmod", ExamineAttributes, kOwnerValues},
    {"chown", ExamineAttributes, kOwnerValues},
    {"cmp", ReadsOperands, {"in"}},
    {"cp", ExamineCopy, kCopyValues},
    {"cut", ReadsOperands, {"bcdf", "bytes characters delimiter fields"}},
    {"dd", ExamineDd},
    {"diff", ReadsOperands, {"CDFILSUWXx", "exclude label"}},
    {"dos2unix", WritesOperands, {"c"}},
    {"fallocate", WritesOperands, {"lo", "length offset"}},
    {"grep", ExamineGrep, kGrepValues},
    {"gunzip", ExamineCompressor, kCompressorValues},
    {"gzip", ExamineCompressor, kCompressorValues},
    {"head", ReadsOperands, {"cn", "bytes lines"}},
    {"install", ExamineInstall, {"gmoSt", "group mode owner suffix target-directory"}},
    {"less", ReadsOperands},
    {"link", ExamineLink},
    {"ln", ExamineLink, kCopyValues},
    {"mkdir", WritesOperands, {"m", "mode"}},
    {"mkfifo", WritesOperands, {"m", "mode"}},
    {"more", ReadsOperands},
    {"mv", ExamineMove, kCopyValues},
    {"nl", ReadsOperands, {"bdfhilnsvw"}},
    {"od", ReadsOperands, {"AjNSt"}},
    {"patch", ExaminePatch, {"BdDFgiopVrYz", "directory input output reject-file strip"}},
    {"rm", RemovesOperands},
    {"rmdir", RemovesOperands},
    {"rsync", ExamineRsync, {"efBMT", "rsh exclude include filter exclude-from files-from chmod"}},
    {"scp", ExamineRsync, {"cFiJloPS"}},
    {"sed", ExamineSed, {"efl", "expression file line-length", "i"}},
    {"shred", WritesOperands, {"ns", "iterations size random-source"}},
    {"sort", WritesOutputOption, {"kotST", "key output field-separator buffer-size"}},
    {"split", ExamineFilter, {"abClnt", "bytes lines number suffix-length"}},
    {"sponge", ExamineTee},
    {"strings", ReadsOperands, {"net"}},
    {"tac", ReadsOperands, {"s"}},
    {"tail", ReadsOperands, {"cns", "bytes lines pid"}},
    {"tar", ExamineTar},
    {"tee", ExamineTee},
    {"touch", WritesOperands, {"drt", "date reference time"}},
    {"truncate", WritesOperands, {"rs", "reference size"}},
    {"uniq", ExamineFilter, {"fsw", "skip-fields skip-chars check-chars"}},
    {"unlink", RemovesOperands},
    {"unxz", ExamineCompressor, kCompressorValues},
    {"unzip", ExamineUnzip, {"dP"}},
    {"wc", ReadsOperands},
    {"xxd", ExamineFilter, {"cglos"}},
    {"xz", ExamineCompressor, kCompressorValues},
    {"zip", ExamineZip, {"bnPtOZ"}},
    {"zstd", ExamineCompressor, {"oD", "", "T"}},
});

constexpr auto kLaunchers = std::to_array<Program>({
    {"Rscript", ExamineScripting, {"e"}, kFirst},
    {"ash", ExamineShell},
    {"awk", ExamineAwk, kAwkValues, kFirst},
    {"bash", ExamineShell},
    {"bun", ExamineScripting, kNodeValues, kFirst},
    {"bundle", RunsAfterSubcommand, {}, kFirst},
    {"bunx", RunsOperands, {"p", "package"}, kFirst},
    {"busybox", RunsOperands, {}, kFirst},
    {"c++", WritesOutputOption, kCompilerValues},
    {"cc", WritesOutputOption, kCompilerValues},
    {"ccache", RunsOperands, {"dFMo"}, kFirst},
    {"chroot", RunsUnknown},
    {"chrt", RunsAfterOperand, {"DPT"}, kFirst},
    {"clang", WritesOutputOption, kCompilerValues},
    {"clang++", WritesOutputOption, kCompilerValues},
    {"cmd", RunsUnknown},
    {"csh", RunsUnknown},
    {"curl",
     ExamineCurl,
     {"AbcCdDeEFHKmoPQrTuUwxXyYz", "output output-dir dump-header cookie-jar trace-ascii stderr"}},
    {"dash", ExamineShell},
    {"deno", ExamineScripting, {}, kFirst},
    {"doas", ExamineSudo, {"Cu"}, kFirst},
    {"echo", ExamineEcho},
    {"ed", RunsUnknown},
    {"env", ExamineEnv, {"aCSu", "argv0 chdir split-string unset"}, kFirst},
    {"ex", RunsUnknown},
    {"exec", RunsOperands, {"a"}, kFirst},
    {"fakeroot", RunsOperands, {"bils"}, kFirst},
    {"find", ExamineFind},
    {"fish", RunsUnknown},
    {"flock", ExamineFlock, {"Ew", "conflict-exit-code timeout wait"}, kFirst},
    {"g++", WritesOutputOption, kCompilerValues},
    {"gawk", ExamineAwk, kAwkValues, kFirst},
    {"gcc", WritesOutputOption, kCompilerValues},
    {"git", ExamineGit, {"Cc", "git-dir work-tree namespace config-env attr-source"}, kFirst},
    {"ionice", RunsOperands, {"cnpPu", "class classdata"}, kFirst},
    {"ksh", ExamineShell},
    {"ltrace", ExamineTracer, {"aAelnopsuxF", "output"}, kFirst},
    {"lua", ExamineScripting, {"el"}, kFirst},
    {"mawk", ExamineAwk, kAwkValues, kFirst},
    {"mksh", ExamineShell},
    {"nice", RunsOperands, {"n", "adjustment"}, kFirst},
    {"node", ExamineScripting, kNodeValues, kFirst},
    {"nodejs", ExamineScripting, kNodeValues, kFirst},
    {"nohup", RunsOperands, {}, kFirst},
    {"npm", RunsAfterSubcommand, {"w", "prefix workspace"}, kFirst},
    {"npx", RunsOperands, {"cpw", "call package workspace"}, kFirst},
    {"nsenter", RunsUnknown},
    {"parallel", RunsUnknown},
    {"perl", ExamineScripting, {"eEI", "", "iMmFxCdD"}, kFirst},
    {"php", ExamineScripting, {"rBREcdz"}, kFirst},
    {"pipenv", RunsAfterSubcommand, {}, kFirst},
    {"pnpm", RunsAfterSubcommand, {"CF", "dir filter"}, kFirst},
    {"poetry", RunsAfterSubcommand, {"C", "directory"}, kFirst},
    {"powershell", RunsUnknown},
    {"printf", ExaminePrintf},
    {"prlimit", RunsOperands, {"op", "output pid"}, kFirst},
    {"pwsh", RunsUnknown},
    {"pypy", ExaminePython},
    {"python", ExaminePython},
    {"rbash", ExamineShell},
    {"ruby", ExamineScripting, {"eCEIr", "", "iFx"}, kFirst},
    {"runuser", RunsCommandOption, kUserValues},
    {"script", RunsCommandOption, {"cBEImOT", "command"}},
    {"setpriv",
     RunsOperands,
     {"", "reuid regid ruid rgid euid egid groups inh-caps ambient-caps bounding-set"},
     kFirst},
    {"setsid", RunsOperands, {}, kFirst},
    {"sh", ExamineShell},
    {"stdbuf", RunsOperands, {"eio", "error input output"}, kFirst},
    {"strace", ExamineTracer, {"abeEIoOpPsSuUX", "output"}, kFirst},
    {"su", RunsCommandOption, kUserValues},
    {"sudo", ExamineSudo, {"CDghprRtTuU", "chdir chroot group host prompt role type user"}, kFirst},
    {"taskset", RunsAfterOperand, {}, kFirst},
    {"tcsh", RunsUnknown},
    {"time", ExamineTracer, {"fo", "format output"}, kFirst},
    {"timeout", RunsAfterOperand, {"ks", "kill-after signal"}, kFirst},
    {"toybox", RunsOperands, {}, kFirst},
    {"unshare", RunsOperands, {"GRSw", "setgid setuid root wd propagation setgroups"}, kFirst},
    {"uv", RunsAfterSubcommand, {"", "directory project"}, kFirst},
    {"valgrind", RunsOperands, {}, kFirst},
    {"watch", RunsJoinedOperands, {"nq", "interval equexit"}, kFirst},
    {"wget",
     ExamineWget,
     {"aABDeiIloOPQRtTUwX", "output-document output-file append-output directory-prefix"}},
    {"xargs",
     ExamineXargs,
     {"adEILnPs", "arg-file delimiter max-args max-procs max-chars process-slot-var", "eil"},
     kFirst},
    {"xvfb-run", RunsOperands, {"efnpsw", "server-args server-num"}, kFirst},
    {"yarn", RunsAfterSubcommand, {"", "cwd"}, kFirst},
    {"zsh", ExamineShell},
});

static_assert(std::ranges::is_sorted(kFileTools, {}, &Program::name));
static_assert(std::ranges::is_sorted(kLaunchers, {}, &Program::name));

const Program* FindProgram(std::span<const Program> programs, std::string_view name) {
  const auto found = std::ranges::lower_bound(programs, name, {}, &Program::name);
  return found != programs.end() && found->name == name ? &*found : nullptr;
}

}  // namespace

const Program* FindFileTool(std::string_view name) {
  return FindProgram(kFileTools, name);
}

const Program* FindLauncher(std::string_view name) {
  // As in python3.12 and gcc-13.
  return FindProgram(kLaunchers, name.substr(0, name.find_last_not_of("0123456789.-") + 1));
}

}  // namespace cordon::shell
