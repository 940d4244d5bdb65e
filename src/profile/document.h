#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/json.h"

namespace cordon::profile {

// Where a value was written, and where its members or items were.
struct Origin {
  std::string_view file;   // borrowed from whoever loads the document
  std::uint32_t line = 0;  // 0 for a value that came from no file
  std::string key;         // in the table above
  std::vector<Origin> children;

  // These fall back on the value's own origin.
  const Origin& OfMember(std::string_view name) const;
  const Origin& OfItem(std::size_t index) const;

  // "file:line".
  std::string Place() const;
};

struct Document {
  Json value = Json::object();
  Origin origin;
};

// For a value that has no lines, such as the command line's overrides.
Document DocumentOf(Json value, std::string_view file);

Result<Document> ParseToml(std::string_view text, std::string_view file);

// A form that is several times quicker to read than TOML.
std::string Pack(const Document& document);
Document Unpack(std::string_view packed, std::string_view file);

// Puts `layer` over `base`. Tables merge, lists add up, and anything else is replaced.
Status Merge(Document& base, Document layer);

}  // namespace cordon::profile
