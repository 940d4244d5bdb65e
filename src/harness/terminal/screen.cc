#include "cordon/harness/screen.h"

#include <utf8proc.h>
#include <vterm.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "terminal/escape_filter.h"

namespace cordon::harness {

// libvterm keeps the cursor and the margins, and says which cells change. The cells are kept here,
// where every access is checked and a scroll moves a tenth of the bytes.
class Screen::Emulator {
 public:
  Emulator() {
    static constexpr VTermStateCallbacks kCallbacks{
        .putglyph = Put, .moverect = Move, .erase = Erase};
    VTermState* state = vterm_obtain_state(terminal_.get());
    vterm_state_set_callbacks(state, &kCallbacks, this);
    vterm_state_reset(state, /*hard=*/1);
  }

  void Feed(std::string_view output) {
    const EscapeFilter::Output passed = filter_.Pass(output);
    unplaced_ = passed.cells;
    vterm_input_write(terminal_.get(), passed.bytes.data(), passed.bytes.size());
  }

  std::string Text() const {
    std::string text;
    for (const auto& row : cells_) {
      const std::u32string_view cells(row.data(), row.size());
      const std::size_t last = cells.find_last_not_of(U' ');
      if (last == std::u32string_view::npos) continue;
      for (const char32_t cell : cells.substr(0, last + 1)) Append(cell, text);
      text += '\n';
    }
    return text;
  }

 private:
  static void Append(char32_t cell, std::string& text) {
    if (cell == EscapeFilter::kCovered) return;
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(cell), bytes.data());
    text.append(bytes.begin(), bytes.begin() + size);
  }

  // As much of this part of a row as is on the screen.
  std::span<char32_t> Cells(int row, int begin, int end) {
    begin = std::clamp(begin, 0, kColumns);
    if (row < 0 || row >= kRows) return {};
    return std::span(cells_.at(row)).subspan(begin, std::clamp(end, begin, kColumns) - begin);
  }

  static int Put(VTermGlyphInfo* /*stand_in*/, VTermPos at, void* emulator) {
    Emulator& self = *static_cast<Emulator*>(emulator);
    if (self.unplaced_.empty()) return 1;
    std::ranges::fill(self.Cells(at.row, at.col, at.col + 1), self.unplaced_.front());
    self.unplaced_.remove_prefix(1);
    return 1;
  }

  static int Move(VTermRect to, VTermRect from, void* emulator) {
    Emulator& self = *static_cast<Emulator*>(emulator);
    const int rows = to.end_row - to.start_row;
    for (int step = 0; step < rows; ++step) {
      const int row = to.start_row < from.start_row ? step : rows - 1 - step;
      const auto source = self.Cells(from.start_row + row, from.start_col, from.end_col);
      const auto target = self.Cells(to.start_row + row, to.start_col, to.end_col);
      const std::size_t size = std::min(source.size_bytes(), target.size_bytes());
      if (size > 0) std::memmove(target.data(), source.data(), size);
    }
    return 1;
  }

  static int Erase(VTermRect area, int /*selective*/, void* emulator) {
    Emulator& self = *static_cast<Emulator*>(emulator);
    for (int row = area.start_row; row < area.end_row; ++row) {
      std::ranges::fill(self.Cells(row, area.start_col, area.end_col), U' ');
    }
    return 1;
  }

  EscapeFilter filter_;
  std::u32string_view unplaced_;  // during a Feed
  std::array<std::array<char32_t, kColumns>, kRows> cells_{};
  std::unique_ptr<VTerm, void (*)(VTerm*)> terminal_{vterm_new(kRows, kColumns), vterm_free};
};

Screen::Screen() : emulator_(std::make_unique<Emulator>()) {}

Screen::~Screen() = default;

void Screen::Feed(std::string_view output) {
  // libvterm copies what it is given to the stack.
  constexpr std::size_t kPiece = 4096;
  for (std::size_t at = 0; at < output.size(); at += kPiece) {
    emulator_->Feed(output.substr(at, kPiece));
  }
}

std::string Screen::Text() const {
  return emulator_->Text();
}

}  // namespace cordon::harness
