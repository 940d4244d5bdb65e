#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>
#include <utility>

#include "cordon/base/json_text.h"
#include "json_escapes.h"

namespace cordon {
namespace {

// Each function takes its piece of the text and returns whether it was valid.
class JsonReader {
 public:
  JsonReader(std::string_view text, std::size_t max_values, JsonSink& sink)
      : text_(text),
        rest_(text),
        unescaped_(std::make_unique_for_overwrite<char[]>(text.size() + sizeof(Word))),
        values_left_(max_values),
        sink_(sink) {}

  Status Read(int max_depth) {
    if (Value(max_depth) && SkipSpace().empty()) return {};
    return Fail("not valid JSON: {} at byte {}", fault_, text_.size() - rest_.size());
  }

 private:
  std::string_view SkipSpace() {
    while (!rest_.empty() && rest_[0] <= ' ' &&
           (Take(' ') || Take('\n') || Take('\t') || Take('\r'))) {
    }
    return rest_;
  }

  bool Take(char expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool TakeWord(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  // Text that a program wrote has no spaces.
  bool TakeMark(char mark) { return Take(mark) || (!SkipSpace().empty() && Take(mark)); }

  bool Refuse(std::string_view fault) {
    fault_ = fault;
    return false;
  }

  bool Value(int levels) {
    if (values_left_-- == 0) return Refuse("too many values");
    if (TakeMark('"')) {
      const std::optional<std::string_view> text = RestOfString();
      if (text) sink_.Text(*text);
      return text.has_value();
    }
    if (Take('{')) return RestOfContainer(levels, JsonSink::Container::kObject);
    if (Take('[')) return RestOfContainer(levels, JsonSink::Container::kList);
    if (TakeWord("null")) {
      sink_.Null();
      return true;
    }
    const bool truth = TakeWord("true");
    if (!truth && !TakeWord("false")) return Number();
    sink_.Truth(truth);
    return true;
  }

  bool RestOfContainer(int levels, JsonSink::Container container) {
    if (levels == 0) return Refuse("too deep");
    const bool keyed = container == JsonSink::Container::kObject;
    sink_.Open(container);
    std::size_t size = 0;
    for (; !TakeMark(keyed ? '}' : ']'); ++size) {
      if ((size > 0 && !Take(',')) || (keyed && !Key()) || !Value(levels - 1)) return false;
    }
    sink_.Close(container, size);
    return true;
  }

  bool Key() {
    const std::optional<std::string_view> key = TakeMark('"') ? RestOfString() : std::nullopt;
    if (key) sink_.Key(*key);
    return key && TakeMark(':');
  }

  bool Digits() {
    const std::size_t before = rest_.size();
    while (!rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9') rest_.remove_prefix(1);
    return rest_.size() < before;
  }

  bool Number() {
    const char* const first = rest_.data();
    Take('-');
    if (!(Take('0') || Digits()) || (Take('.') && !Digits())) return false;
    if (Take('e') || Take('E')) {
      if (!Take('+')) Take('-');
      if (!Digits()) return false;
    }
    const auto reads_as = [first, last = rest_.data()](auto& number) {
      const auto [end, error] = std::from_chars(first, last, number);
      return error == std::errc() && end == last;
    };
    if (std::int64_t integer = 0; reads_as(integer)) {
      sink_.Integer(integer);
    } else if (std::uint64_t large = 0; reads_as(large)) {
      sink_.LargeInteger(large);
    } else if (double real = 0; reads_as(real)) {
      sink_.Real(real);
    } else {
      return Refuse("a number out of range");
    }
    return true;
  }

  // Valid until the next string is read.
  std::optional<std::string_view> RestOfString() {
    const char* in = rest_.data();
    const char* const end = in + rest_.size();
    char* out = unescaped_.get();
    while (true) {
      CopyPlainBytes(in, end, out, EachByte(0x80));
      if (end - in >= 2 && *in == '\\' && kByteOfLetter[static_cast<std::uint8_t>(in[1])] != 0) {
        *out++ = kByteOfLetter[static_cast<std::uint8_t>(in[1])];
        in += 2;
        continue;
      }
      rest_ = {in, end};
      if (Take('"')) return std::string_view(unescaped_.get(), out);
      if (TakeWord("\\u")) {
        const std::optional<std::int32_t> code = EscapedCharacter();
        if (!code) return std::nullopt;
        out += ::utf8proc_encode_char(*code, reinterpret_cast<std::uint8_t*>(out));
      } else {
        const std::string_view wide = WideCharacters();
        if (wide.empty()) return std::nullopt;
        out = std::ranges::copy(wide, out).out;
      }
      in = rest_.data();
    }
  }

  // As many valid characters beyond ASCII as come next.
  std::string_view WideCharacters() {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(rest_.data());
    const std::ptrdiff_t limit = std::ssize(rest_);
    std::ptrdiff_t size = 0;
    std::int32_t code = 0;
    while (size < limit) {
      const std::ptrdiff_t length = ::utf8proc_iterate(bytes + size, limit - size, &code);
      if (length < 2) break;
      size += length;
    }
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::optional<std::int32_t> EscapedCharacter() {
    const std::optional<std::int32_t> unit = CodeUnit();
    if (!unit || *unit < 0xd800 || *unit > 0xdfff) return unit;
    const std::int32_t low = *unit < 0xdc00 && TakeWord("\\u") ? CodeUnit().value_or(0) : 0;
    if (low >= 0xdc00 && low <= 0xdfff) return 0x10000 + ((*unit - 0xd800) << 10) + (low - 0xdc00);
    fault_ = "half of a surrogate pair";
    return std::nullopt;
  }

  std::optional<std::int32_t> CodeUnit() {
    if (rest_.size() < 4) return std::nullopt;
    const char* const last = rest_.data() + 4;
    std::uint16_t unit = 0;
    if (std::from_chars(last - 4, last, unit, 16).ptr != last) return std::nullopt;
    rest_.remove_prefix(4);
    return unit;
  }

  std::string_view text_;
  std::string_view rest_;
  std::unique_ptr<char[]> unescaped_;  // no string grows by losing its escapes
  std::size_t values_left_;
  JsonSink& sink_;
  std::string_view fault_ = "an error";
};

}  // namespace

Status ReadJson(std::string_view text, const JsonLimits& limits, JsonSink& sink) {
  return JsonReader(text, limits.values, sink).Read(limits.depth);
}

}  // namespace cordon
