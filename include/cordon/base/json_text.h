#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "cordon/base/json.h"

// JSON text where there is much of it: model traffic and journals. The libraries' own readers and
// writers go byte by byte, and Boost's rounds numbers. These copy a word at a time.
namespace cordon {

// Is told the parts of a value in the order of the text. A view lasts until the next call.
class JsonSink {
 public:
  enum class Container { kList, kObject };

  virtual ~JsonSink() = default;

  virtual void Open(Container container) = 0;
  virtual void Close(Container container, std::size_t size) = 0;
  virtual void Key(std::string_view key) = 0;
  virtual void Text(std::string_view text) = 0;
  virtual void Integer(std::int64_t number) = 0;
  virtual void LargeInteger(std::uint64_t number) = 0;
  virtual void Real(double number) = 0;
  virtual void Truth(bool truth) = 0;
  virtual void Null() = 0;
};

struct JsonLimits {
  int depth = kMaxJsonDepth;
  std::size_t values = std::numeric_limits<std::size_t>::max();
};

// Strictly RFC 8259, in UTF-8, with no unpaired surrogate.
Status ReadJson(std::string_view text, const JsonLimits& limits, JsonSink& sink);

// Appends `content` in quotation marks, with only the escapes that JSON requires.
void AppendJsonString(std::string& text, std::string_view content);

}  // namespace cordon
