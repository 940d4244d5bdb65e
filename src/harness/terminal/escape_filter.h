#pragma once

#include <string>
#include <string_view>

namespace cordon::harness {

// libvterm trusts its input: a seventeenth parameter overruns an array, and a repeated combining
// mark never returns. So it is given only short, well-formed sequences that move the cursor, erase
// or scroll, and no text at all, only a stand-in for each cell.
class EscapeFilter {
 public:
  static constexpr char kStandIn = 'x';
  // In the second cell of a wide character.
  static constexpr char32_t kCovered = 0;

  struct Output {
    std::string bytes;
    std::u32string cells;  // one for each stand-in
  };

  // A character or a sequence may be split between calls.
  Output Pass(std::string_view input);

 private:
  enum class State { kText, kEscape, kSequence, kString };

  void Take(char byte, Output& output);
  void TakeText(char byte, Output& output);
  void TakeEscape(char byte, Output& output);
  void TakeSequence(char byte, Output& output);
  void Enter(State state);

  State state_ = State::kText;
  std::string held_;
};

}  // namespace cordon::harness
