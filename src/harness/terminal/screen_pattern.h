#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cordon/policy/event.h"

namespace re2 {
class RE2;
}

namespace cordon::harness {

// What a pattern found: the lines, and its groups of these names.
struct Sighting {
  std::string text;
  std::optional<std::string> whole;
  std::optional<std::string> end;
  std::optional<std::string> error;

  bool operator==(const Sighting&) const = default;

  // Whether the call's command line, path or URL is `whole` and finishes with `end`, once wrapping,
  // runs of spaces and the borders of boxes are set aside.
  bool Describes(const policy::Call& call) const;
};

// A harness draws its active prompt last, below anything that a tool or the model has printed. So a
// pattern matches only from the start of a line to the end of the screen.
class ScreenPattern {
 public:
  explicit ScreenPattern(std::string_view expression);

  std::optional<Sighting> Find(std::string_view screen) const;

 private:
  std::shared_ptr<const re2::RE2> expression_;
};

// The words of some lines of the screen, with one space between them.
std::string Unboxed(std::string_view text);

}  // namespace cordon::harness
