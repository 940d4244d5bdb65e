#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace cordon::harness {

// What a terminal would show after some output, which may be hostile. Its memory is fixed, and it
// answers no query, so no output can make it type.
class Screen {
 public:
  // Tall, because a harness cuts short a prompt that does not fit.
  static constexpr int kRows = 200;
  static constexpr int kColumns = 160;

  Screen();
  ~Screen();

  void Feed(std::string_view output);

  // The lines that are not blank, each with a newline in place of its trailing spaces.
  std::string Text() const;

 private:
  class Emulator;
  std::unique_ptr<Emulator> emulator_;
};

}  // namespace cordon::harness
