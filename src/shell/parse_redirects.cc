#include <algorithm>
#include <array>
#include <utility>

#include "parser.h"

namespace cordon::shell {
namespace {

struct RedirectOperator {
  std::string_view token;
  Redirect::Kind kind;
};

// Each comes before those that it begins with.
constexpr auto kRedirectOperators = std::to_array<RedirectOperator>({
    {"<<<", Redirect::Kind::kText},
    {"<<-", Redirect::Kind::kText},
    {"<<", Redirect::Kind::kText},
    {"<&", Redirect::Kind::kDuplicateInput},
    {"<>", Redirect::Kind::kReadWrite},
    {"<", Redirect::Kind::kRead},
    {">&", Redirect::Kind::kDuplicateOutput},
    {">>", Redirect::Kind::kWrite},
    {">|", Redirect::Kind::kWrite},
    {">", Redirect::Kind::kWrite},
    {"&>>", Redirect::Kind::kWrite},
    {"&>", Redirect::Kind::kWrite},
});

// Takes a line with its newline, and returns it without.
std::string TakeHereLine(Cursor& cursor, bool joins_lines) {
  std::string line;
  while (true) {
    const std::string_view piece = cursor.Skip(cursor.rest().find('\n'));
    line += piece;
    const bool more = !cursor.Skip(1).empty();
    const std::size_t backslashes = piece.size() - (piece.find_last_not_of('\\') + 1);
    if (!joins_lines || !more || backslashes % 2 == 0) return line;
    line.pop_back();
  }
}

}  // namespace

bool Parser::TakeRedirect(std::vector<Redirect>& redirects) {
  const char first = cursor_.Peek();
  if (!IsDigit(first) && !IsOneOf(first, "<>&{")) return false;
  const Cursor start = cursor_;
  const std::string_view descriptor = TakeDescriptor();
  const auto* found = kRedirectOperators.end();
  if (cursor_.AtWordEnd()) {
    found = std::ranges::find_if(kRedirectOperators, [&](const RedirectOperator& candidate) {
      return cursor_.Take(candidate.token);
    });
  }
  if (found == kRedirectOperators.end()) {
    cursor_ = start;
    return false;
  }

  cursor_.SkipBlanks();
  // The "-" that closes a descriptor is a token by itself: `>&-rm x` runs rm.
  if (found->token.ends_with('&') && cursor_.Take("-")) {
    redirects.push_back({found->kind, descriptor, std::make_shared<Word>()});
    return true;
  }
  redirects.push_back({found->kind, descriptor, std::make_shared<Word>(ParseWord())});
  if (found->token == "<<" || found->token == "<<-") {
    AwaitHereDocument(redirects.back(), found->token == "<<-");
  }
  return true;
}

std::string_view Parser::TakeDescriptor() {
  Cursor ahead = cursor_;
  const bool braced = ahead.Take("{");
  const std::string_view name = ahead.TakeName(budget_);
  const bool valid = braced ? !LeadingName(name).empty() && ahead.Take("}") : IsNumber(name);
  if (!valid || !IsOneOf(ahead.Peek(), "<>")) return {};
  cursor_ = ahead;
  return name;
}

void Parser::AwaitHereDocument(const Redirect& redirect, bool strips_tabs) {
  HereDocument document{.expands = true, .strips_tabs = strips_tabs, .text = redirect.word};
  for (const Part& part : std::exchange(redirect.word->parts, {})) {
    // Bash rewrites a substitution in a delimiter, in ways that differ between its versions.
    if (part.inner) Reject();
    document.delimiter += part.text;
    if (part.quoted) document.expands = false;
  }
  substitution_.has_here_document = true;
  awaited_.push_back(std::move(document));
}

void Parser::ReadHereDocuments() {
  for (const HereDocument& document : std::exchange(awaited_, {})) {
    const std::string_view text = budget_.Keep(ReadHereText(document));
    if (document.expands) {
      ParseExpandingText(text, *document.text);
    } else {
      document.text->parts.push_back({.quoted = true, .text = text});
    }
  }
}

std::string Parser::ReadHereText(const HereDocument& document) {
  std::string text;
  while (!cursor_.rest().empty()) {
    Cursor start = cursor_;
    const std::string whole = TakeHereLine(cursor_, document.expands);
    const std::size_t tabs =
        document.strips_tabs ? std::min(whole.find_first_not_of('\t'), whole.size()) : 0;
    const std::string_view line = std::string_view(whole).substr(tabs);
    if (line == document.delimiter || whole == document.delimiter) break;
    // Within $(...) bash also ends the text at a delimiter that has a ")" later on its line.
    if (substitution_.open && line.starts_with(document.delimiter) &&
        Contains(line.substr(document.delimiter.size()), ")")) {
      start.Skip(tabs);
      cursor_ = start;
      if (document.delimiter.empty() || !cursor_.Take(document.delimiter)) Reject();
      break;
    }
    text.append(line).append("\n");
  }
  return text;
}

}  // namespace cordon::shell
