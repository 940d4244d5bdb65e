#include <cctype>
#include <ranges>

#include "config.h"
#include "cordon/base/text.h"

namespace cordon::worktree {
namespace {

// The syntax of git-config(1).
class ConfigParser {
 public:
  explicit ConfigParser(std::string_view text) : rest_(text) {
    if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
  }

  Result<std::vector<Setting>> Parse() {
    std::vector<Setting> settings;
    std::size_t size = 0;
    while (!rest_.empty()) {
      if (std::isalpha(static_cast<unsigned char>(rest_.front()))) {
        size += sizeof(Setting) + section_.size() + subsection_.size();
        if (size > kMaxSettingsSize) return Fail("too many settings near line {}", line_);
        settings.push_back(CORDON_TRY(Variable()));
        continue;
      }
      const char c = Next();
      if (c == '#' || c == ';') {
        SkipLine();
      } else if (c == '[') {
        CORDON_TRY(Header());
      } else if (c != '\n' && !IsBlank(c)) {
        return Malformed();
      }
    }
    return settings;
  }

 private:
  static bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

  Failure Malformed() const { return Fail("bad syntax near line {}", line_); }

  // The end of the text reads as the end of a line.
  char Next() {
    if (rest_.starts_with("\r\n")) rest_.remove_prefix(1);
    if (rest_.empty()) return '\n';
    const char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == '\n') ++line_;
    return c;
  }

  char NextAfterBlanks() {
    char c = Next();
    while (IsBlank(c)) c = Next();
    return c;
  }

  void SkipLine() {
    while (Next() != '\n') {
    }
  }

  std::string Word(std::string_view punctuation) {
    std::string word;
    while (!rest_.empty() && (std::isalnum(static_cast<unsigned char>(rest_.front())) ||
                              punctuation.find(rest_.front()) != std::string_view::npos)) {
      word += Next();
    }
    return AsciiLower(word);
  }

  Status Header() {
    const std::string word = Word("-.");
    const std::size_t dot = word.find('.');
    section_ = word.substr(0, dot);
    subsection_ = dot == std::string::npos ? "" : word.substr(dot + 1);
    char c = NextAfterBlanks();
    if (c == '"') {
      if (dot != std::string::npos) subsection_ += '.';
      while ((c = Next()) != '"') {
        if (c == '\\') c = Next();
        if (c == '\n' || c == '\0') return Malformed();
        subsection_ += c;
      }
      c = Next();
    }
    if (c != ']' || section_.empty()) return Malformed();
    return {};
  }

  Result<Setting> Variable() {
    Setting setting{.section = section_, .subsection = subsection_, .name = Word("-")};
    const char c = NextAfterBlanks();
    if (c != '\n' && c != '=') return Malformed();
    setting.value = c == '=' ? CORDON_TRY(Value()) : "true";
    return setting;
  }

  Result<std::string> Value() {
    std::string value;
    std::size_t significant = 0;
    bool quoted = false;
    for (char c = NextAfterBlanks(); c != '\n'; c = Next()) {
      if (!quoted && (c == '#' || c == ';')) {
        SkipLine();
        break;
      }
      if (c == '\0') return Malformed();
      if (c == '"') {
        quoted = !quoted;
      } else if (c == '\\') {
        value += CORDON_TRY(Escape());
      } else if (quoted || !IsBlank(c) || !value.empty()) {
        value += c;
      }
      if (quoted || !IsBlank(c)) significant = value.size();
    }
    if (quoted) return Malformed();
    return value.substr(0, significant);
  }

  Result<std::string_view> Escape() {
    switch (Next()) {
      case '\n':
        return "";
      case 'n':
        return "\n";
      case 't':
        return "\t";
      case 'b':
        return "\b";
      case '"':
        return "\"";
      case '\\':
        return "\\";
      default:
        return Malformed();
    }
  }

  std::string_view rest_;
  int line_ = 1;
  std::string section_;
  std::string subsection_;
};

std::string QuoteForConfig(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + '"';
}

}  // namespace

std::string Setting::Shape() const {
  return section + (subsection.empty() ? "." : ".*.") + name;
}

std::string Setting::Key() const {
  return subsection.empty() ? Shape() : fmt::format("{}.{}.{}", section, subsection, name);
}

std::string_view Config::Get(std::string_view section, std::string_view name) const {
  for (const Setting& setting : std::views::reverse(settings)) {
    if (setting.section == section && setting.subsection.empty() && setting.name == name) {
      return setting.value;
    }
  }
  return {};
}

bool Config::IsTrue(std::string_view section, std::string_view name) const {
  const std::string value = AsciiLower(Get(section, name));
  return value == "true" || value == "yes" || value == "on" || value == "1";
}

Result<std::vector<Setting>> ParseConfig(std::string_view text) {
  return ConfigParser(text).Parse();
}

std::string FormatConfig(const std::vector<Setting>& settings) {
  std::string text;
  const Setting* previous = nullptr;
  for (const Setting& setting : settings) {
    if (previous == nullptr || previous->section != setting.section ||
        previous->subsection != setting.subsection) {
      text += setting.subsection.empty()
                  ? fmt::format("[{}]\n", setting.section)
                  : fmt::format("[{} {}]\n", setting.section, QuoteForConfig(setting.subsection));
    }
    text += fmt::format("\t{} = {}\n", setting.name, QuoteForConfig(setting.value));
    previous = &setting;
  }
  return text;
}

}  // namespace cordon::worktree
