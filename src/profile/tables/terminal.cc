#include "cordon/profile/terminal.h"

#include <re2/re2.h>

#include "tables/tables.h"

namespace cordon::profile {
namespace {

bool ReadScreenPattern(Table& table, std::string& pattern) {
  const std::optional<Value> value = table.Find("screen");
  if (!value) return false;
  pattern = value->Text();
  const RE2 expression(pattern, RE2::Quiet);
  if (!expression.ok()) {
    value->Reject("is not a regular expression: " + expression.error());
  } else if (RE2::FullMatch("", expression)) {
    value->Reject("would match any screen");
  }
  return true;
}

void ReadTerminalPrompt(Table& table, TerminalPrompt& prompt) {
  if (!ReadScreenPattern(table, prompt.screen)) table.Reject("needs `screen`");
  ReadWords(table, "tools", prompt.tools);
  table.Read("dialog", prompt.dialog);
  if (prompt.tools.empty() == prompt.dialog.empty()) {
    table.Reject("needs either `tools` or `dialog`");
  }
  table.Read("key", prompt.key);
  if (prompt.key.empty()) table.Reject("needs `key`");
}

void ReadTerminalEnding(Table& table, TerminalEnding& ending) {
  if (table.Read("when", ending.when) == ReadScreenPattern(table, ending.screen)) {
    table.Reject("needs either `when` or `screen`");
  }
  if (!ending.screen.empty()) return;
  ReadWords(table, "unless", ending.unless);
  ReadWords(table, "answer", ending.answer);
  ReadWords(table, "error", ending.error);
}

}  // namespace

void ReadTerminal(Table& table, Harness& harness) {
  Terminal terminal;
  table.Read("arguments", terminal.arguments);
  table.Read("settle", terminal.settle);
  table.Read("patience", terminal.patience);
  if (terminal.patience <= terminal.settle) table.Reject("needs more `patience` than `settle`");
  ReadWords(table, "questions", terminal.questions);
  table.Each("prompts",
             [&](Table& prompt) { ReadTerminalPrompt(prompt, terminal.prompts.emplace_back()); });
  table.Each("endings",
             [&](Table& ending) { ReadTerminalEnding(ending, terminal.endings.emplace_back()); });
  harness.terminal = std::make_shared<const Terminal>(std::move(terminal));
}

}  // namespace cordon::profile
