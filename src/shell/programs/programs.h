#pragma once

#include <string_view>

#include "invocation.h"
#include "options.h"

namespace cordon::shell {

using Examiner = void(Invocation& call, const Options& options);

// What is known of a program.
struct Program {
  std::string_view name;
  Examiner* examine;
  ValueOptions values;
  Order order = Order::kMixed;
};

// A program that reads or changes the files that its arguments name. Null if unknown.
const Program* FindFileTool(std::string_view name);
// Any other known program: most run a command or code. Null if unknown.
const Program* FindLauncher(std::string_view name);

// file_tools.cc
Examiner ReadsOperands, WritesOperands, RemovesOperands, WritesOutputOption, ExamineAttributes,
    ExamineCat, ExamineTee, ExamineGrep, ExamineDd, ExamineFilter, ExaminePatch, ExamineCompressor,
    ExamineTar, ExamineZip, ExamineUnzip, ExamineCurl, ExamineWget, ExamineEcho, ExaminePrintf;
// copies.cc
Examiner ExamineCopy, ExamineMove, ExamineLink, ExamineInstall, ExamineRsync;
// text_tools.cc
Examiner ExamineSed, ExamineAwk;
// wrappers.cc
Examiner RunsOperands, RunsAfterOperand, RunsAfterSubcommand, RunsJoinedOperands, RunsCommandOption,
    RunsUnknown, ExamineEnv, ExamineSudo, ExamineTracer, ExamineFlock, ExamineXargs, ExamineFind;
// interpreters.cc
Examiner ExamineShell, ExaminePython, ExamineScripting;
// git.cc
Examiner ExamineGit;

}  // namespace cordon::shell
