#include "braces.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <span>
#include <string>
#include <utility>

#include "characters.h"
#include "cordon/base/text.h"

namespace cordon::shell {
namespace {

constexpr std::size_t kMaxBraceWords = 1024;
constexpr std::ptrdiff_t kMaxBraces = 32;

// Pieces in which each bare "{", "," and "}" stands alone.
using Tokens = std::span<const Piece>;
using Alternatives = std::optional<std::vector<Pieces>>;

bool IsBare(const Piece& piece, std::string_view text) {
  return piece.kind == Piece::Kind::kBare && !piece.splits && piece.text == text;
}

Pieces Tokenize(const Pieces& word) {
  Pieces tokens;
  for (const Piece& piece : word) {
    if (piece.kind != Piece::Kind::kBare || piece.splits) {
      tokens.push_back(piece);
      continue;
    }
    for (std::string_view rest = piece.text; !rest.empty();) {
      const std::size_t length = std::max<std::size_t>(rest.find_first_of("{,}"), 1);
      tokens.push_back({.kind = Piece::Kind::kBare, .text = rest.substr(0, length)});
      rest.remove_prefix(tokens.back().text.size());
    }
  }
  return tokens;
}

// The members of the group that `tokens` follows the "{" of; none if it is no group. As in bash, a
// "}" closes nothing until a comma or ".." has been seen.
std::vector<Tokens> SplitGroup(Tokens tokens) {
  std::vector<Tokens> members;
  bool dots = false;
  int open = 0;
  auto start = tokens.begin();
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    const bool closes = IsBare(*token, "}");
    if (IsBare(*token, "{")) {
      ++open;
    } else if (open > 0) {
      if (closes) --open;
    } else if (IsBare(*token, ",") || (closes && (dots || !members.empty()))) {
      members.emplace_back(std::exchange(start, token + 1), token);
      if (closes) return members;
    } else if (token->kind == Piece::Kind::kBare && !token->splits) {
      // A line continuation between the dots leaves one at the end of each of two tokens.
      const bool parted =
          token->text.ends_with('.') && token + 1 != tokens.end() && token[1].text.starts_with('.');
      dots |= parted || Contains(token->text, "..");
    }
  }
  return {};
}

std::optional<long> ParseBound(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

bool AreLettersOfOneCase(std::string_view a, std::string_view b) {
  const auto within = [&](char low, char high) {
    return std::min(a[0], b[0]) >= low && std::max(a[0], b[0]) <= high;
  };
  return a.size() == 1 && b.size() == 1 && (within('a', 'z') || within('A', 'Z'));
}

Alternatives ExpandSequence(Tokens tokens, Budget& budget) {
  if (tokens.size() != 1) return std::nullopt;
  // "1..9..2" splits into "1", "", "9", "", "2".
  const std::vector<std::string_view> terms = Split(tokens.front().text, '.');
  const bool stepped = terms.size() == 5 && terms[3].empty();
  if ((terms.size() != 3 && !stepped) || !terms[1].empty()) return std::nullopt;
  const bool letters = AreLettersOfOneCase(terms[0], terms[2]);
  const std::optional<long> first = letters ? terms[0][0] : ParseBound(terms[0]);
  const std::optional<long> last = letters ? terms[2][0] : ParseBound(terms[2]);
  const std::optional<long> step = stepped ? ParseBound(terms[4]) : 1;
  if (!first || !last || !step) return std::nullopt;

  const long stride = std::max(std::labs(*step), 1L) * (*first <= *last ? 1 : -1);
  const long count = (*last - *first) / stride + 1;
  const auto padded = [](std::string_view term) {
    return (term.size() > 1 && term[0] == '0') || (term.size() > 2 && term.starts_with("-0"));
  };
  const std::size_t width =
      padded(terms[0]) || padded(terms[2]) ? std::max(terms[0].size(), terms[2].size()) : 1;
  if (std::cmp_greater(count, kMaxBraceWords) || width > 32) return std::nullopt;
  std::vector<Pieces> words;
  for (long index = 0; index < count; ++index) {
    const long value = *first + index * stride;
    std::string text =
        letters ? std::string(1, static_cast<char>(value)) : fmt::format("{:0{}}", value, width);
    words.push_back({{.kind = Piece::Kind::kBare, .text = budget.Keep(std::move(text))}});
  }
  return words;
}

Alternatives ExpandTokens(Tokens tokens, Budget& budget);

Alternatives ExpandMembers(const std::vector<Tokens>& members, Budget& budget) {
  if (members.size() == 1) return ExpandSequence(members.front(), budget);
  std::vector<Pieces> words;
  for (const Tokens member : members) {
    Alternatives expanded = ExpandTokens(member, budget);
    if (!expanded || words.size() + expanded->size() > kMaxBraceWords) return std::nullopt;
    std::ranges::move(*expanded, std::back_inserter(words));
  }
  return words;
}

Alternatives Multiply(Tokens before, const Alternatives& middles, const Alternatives& ends,
                      Budget& budget) {
  if (!middles || !ends || middles->size() * ends->size() > kMaxBraceWords) return std::nullopt;
  std::vector<Pieces> words;
  for (const Pieces& middle : *middles) {
    for (const Pieces& end : *ends) {
      if (!budget.Spend(kObjectCost + before.size() + middle.size() + end.size())) return {};
      Pieces& word = words.emplace_back(before.begin(), before.end());
      word.insert(word.end(), middle.begin(), middle.end());
      word.insert(word.end(), end.begin(), end.end());
    }
  }
  return words;
}

Alternatives ExpandTokens(Tokens tokens, Budget& budget) {
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (!IsBare(tokens[at], "{") || (at == 0 && IsBare(tokens[1], "}"))) continue;
    if (!budget.Spend(tokens.size())) return std::nullopt;
    const std::vector<Tokens> members = SplitGroup(tokens.subspan(at + 1));
    if (members.empty()) continue;
    const Tokens after(members.back().end() + 1, tokens.end());
    return Multiply(tokens.first(at), ExpandMembers(members, budget), ExpandTokens(after, budget),
                    budget);
  }
  return std::vector<Pieces>{{tokens.begin(), tokens.end()}};
}

}  // namespace

std::optional<std::vector<Pieces>> ExpandBraces(const Pieces& word, Budget& budget) {
  const Pieces tokens = Tokenize(word);
  const auto opens = [](const Piece& token) { return IsBare(token, "{"); };
  if (std::ranges::count_if(tokens, opens) > kMaxBraces) return std::nullopt;
  return ExpandTokens(tokens, budget);
}

}  // namespace cordon::shell
