#pragma once

#include <cstddef>
#include <cstdlib>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

namespace cordon::test {

// The random choices of a generative test, the same on every run and platform. For a longer search,
// set CORDON_TEST_SEED, and CORDON_TEST_EFFORT to a multiple of the usual number of rounds.
class Dice {
 public:
  static int Rounds(int usual) { return usual * Setting("CORDON_TEST_EFFORT"); }

  std::size_t Below(std::size_t bound) { return engine_() % bound; }
  bool OneIn(std::size_t odds) { return Below(odds) == 0; }
  std::string Pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[Below(choices.size())]);
  }
  // One to `most` picks, end to end.
  std::string Chain(std::size_t most, std::initializer_list<std::string_view> choices) {
    std::string chain;
    for (std::size_t left = Below(most) + 1; left > 0; --left) chain += Pick(choices);
    return chain;
  }

 private:
  static int Setting(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? 1 : std::stoi(value);
  }

  std::mt19937 engine_{static_cast<unsigned>(Setting("CORDON_TEST_SEED"))};
};

}  // namespace cordon::test
