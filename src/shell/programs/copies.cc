#include <algorithm>
#include <utility>
#include <vector>

#include "characters.h"
#include "programs.h"

namespace cordon::shell {
namespace {

// One file that cp, mv, ln or install may make.
struct Copy {
  Field source;
  Field destination;
};

std::string_view LastName(std::string_view path) {
  path = path.substr(0, path.find_last_not_of('/') + 1);
  return path.substr(path.rfind('/') + 1);
}

bool IsSurelyDirectory(const Field& field) {
  return field.text().ends_with('/') || IsAmong(LastName(field.text()), ". .. ~");
}

// Where `source` lands in `directory`.
Field Inside(const Field& directory, const Field& source, Budget& budget) {
  const std::optional<FileName> file = source.AsFileName();
  const std::string_view name = file ? LastName(file->path) : source.BaseName().value_or("");
  // A pattern is matched where the files are now, so it does not tell which hidden names arrive.
  const bool pattern = file && file->pattern;
  Pieces pieces = directory.pieces();
  if (!directory.text().ends_with('/')) pieces.push_back({.text = "/"});
  if (name.empty() || (pattern && name.starts_with('.'))) {
    pieces.push_back({Piece::Kind::kUnknown, source.text()});
  } else {
    pieces.push_back({pattern ? Piece::Kind::kBare : Piece::Kind::kLiteral,
                      budget.Keep(std::string(name == ".." ? "." : name))});
  }
  return {std::move(pieces), budget};
}

// With two operands, only the tree tells whether the second is a directory, so both are listed.
std::vector<Copy> PlanCopies(Invocation& call, const Options& options, Fields operands) {
  std::vector<Field> directories = options.Values("t target-directory");
  std::vector<Copy> copies;
  if (directories.empty() && !operands.empty()) {
    const Field& last = operands.back();
    if (operands.size() == 1 && last.literal()) return {};
    if (operands.size() > 1) operands = operands.first(operands.size() - 1);
    const bool may_be_file = operands.size() == 1 && !IsSurelyDirectory(last);
    const bool named_like_file = LastName(last.text()).find('.', 1) != std::string_view::npos;
    const bool is_file = options.Has("T no-target-directory") || last.text().starts_with("/dev/") ||
                         (may_be_file && named_like_file && !operands.front().AsFileName() &&
                          !operands.front().Splits());
    if (may_be_file || is_file) copies.push_back({operands.front(), last});
    if (!is_file) directories.push_back(last);
  }
  for (const Field& directory : directories) {
    for (const Field& source : operands) {
      if (!call.budget().status()) return copies;
      Field inside = Inside(directory, source, call.budget());
      if (!inside.AsFileName()) call.Touch(One(directory), Use::kWrite);
      copies.push_back({source, std::move(inside)});
    }
  }
  return copies;
}

// A whole directory may arrive under that name, and tools keep what they obey in hidden ones.
void WriteTree(Invocation& call, const Field& destination) {
  call.Touch(One(destination), Use::kWrite);
  const std::string_view name = LastName(destination.text());
  if (name.starts_with('.') && !IsAmong(name, ". ..")) call.Touch(One(destination), Use::kRemove);
}

void MakeLinks(Invocation& call, const std::vector<Copy>& links, bool symbolic) {
  for (const Copy& link : links) {
    // The file itself can be changed through a second hard link, under a name that nothing
    // protects.
    if (!symbolic) call.Touch(One(link.source), Use::kWrite);
    if (symbolic) call.findings().NoteLink(link.destination, link.source, call.state());
  }
}

bool IsRemote(const Field& operand) {
  const std::string_view text = operand.text();
  return text.find(':') < text.find('/');
}

}  // namespace

void ExamineCopy(Invocation& call, const Options& options) {
  const std::vector<Copy> copies = PlanCopies(call, options, options.operands());
  const bool recursive = options.Has("r R recursive a archive");
  for (const Copy& copy : copies) {
    call.Touch(One(copy.source), Use::kRead);
    recursive ? WriteTree(call, copy.destination) : call.Touch(One(copy.destination), Use::kWrite);
    call.findings().NoteMove(copy.source, copy.destination, call.state());
  }
  if (options.Has("parents")) call.MarkUnknown("where {} --parents writes");
  if (options.Has("s symbolic-link l link")) MakeLinks(call, copies, !options.Has("l link"));
}

void ExamineMove(Invocation& call, const Options& options) {
  for (const Copy& move : PlanCopies(call, options, options.operands())) {
    call.Touch(One(move.source), Use::kRemove);
    WriteTree(call, move.destination);
    call.findings().NoteMove(move.source, move.destination, call.state());
  }
}

void ExamineLink(Invocation& call, const Options& options) {
  std::vector<Field> operands = options.operands();
  if (operands.size() == 1 && !options.Has("t target-directory")) operands.emplace_back(".");
  std::vector<Copy> links = PlanCopies(call, options, operands);
  // With these the last operand is replaced even when it is a link to a directory.
  const bool replaces = options.Has("n no-dereference T no-target-directory") &&
                        operands.size() == 2 && !IsSurelyDirectory(operands.back());
  if (replaces) links = {{operands.front(), operands.back()}};
  for (const Copy& link : links) {
    replaces ? call.Touch(One(link.destination), Use::kRemove) : WriteTree(call, link.destination);
  }
  MakeLinks(call, links, options.Has("s symbolic"));
}

void ExamineInstall(Invocation& call, const Options& options) {
  if (options.Has("d directory")) {
    call.Touch(options.operands(), Use::kWrite);
    return;
  }
  for (const Copy& copy : PlanCopies(call, options, options.operands())) {
    call.Touch(One(copy.source), Use::kRead);
    call.Touch(One(copy.destination), Use::kWrite);
  }
}

void ExamineRsync(Invocation& call, const Options& options) {
  const Fields operands = options.operands();
  for (const Field& shell : options.Values("e rsh")) call.RunInShell(shell);
  if (operands.size() < 2 || options.Has("n dry-run")) return;
  const Field& destination = operands.back();
  for (const Field& source : operands.first(operands.size() - 1)) {
    if (!IsRemote(source)) {
      call.Touch(One(source), options.Has("remove-source-files") ? Use::kRemove : Use::kRead);
    }
    if (IsRemote(destination) || source.text().ends_with('/')) continue;
    WriteTree(call, Inside(destination, source, call.budget()));
  }
  if (!IsRemote(destination)) WriteTree(call, destination);
}

}  // namespace cordon::shell
