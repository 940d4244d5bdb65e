#pragma once

#include <cstddef>
#include <forward_list>
#include <string>
#include <string_view>
#include <utility>

#include "cordon/base/result.h"
#include "cordon/shell/analyze.h"

namespace cordon::shell {

// The work, depth and memory that one analysis may use. A line can ask for far more than its length
// through functions, loops, variables and wrappers, so whatever repeats or copies is charged here.
class Budget {
 public:
  // One level of nesting, while it lives. False when the analysis must stop.
  class Level {
   public:
    explicit Level(Budget& budget) : budget_(budget) {
      if (++budget_.depth_ > kMaxNesting && budget_.status_) {
        budget_.status_ = Fail("the command is nested more than {} deep", kMaxNesting);
      }
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --budget_.depth_; }
    explicit operator bool() const { return budget_.status_.has_value(); }

   private:
    Budget& budget_;
  };

  explicit Budget(std::size_t line_size) : left_(kAllowance + kPerByte * line_size) {}

  // A unit is about one byte copied. False when the analysis must stop.
  bool Spend(std::size_t units) {
    if (units > left_ && status_) {
      status_ =
          Fail("the command expands to too much to examine; split it, or save it as a script");
    }
    if (status_) left_ -= units;
    return status_.has_value();
  }

  // Whether there is room for work that only makes the answer more exact.
  bool Ample() const { return left_ > kAllowance / 2; }

  // Keeps text for as long as the analysis, so that everything else can hold views.
  std::string_view Keep(std::string text) {
    Spend(text.size());
    return kept_.emplace_front(std::move(text));
  }

  const Status& status() const { return status_; }

 private:
  static constexpr std::size_t kAllowance = std::size_t{1} << 20;
  static constexpr std::size_t kPerByte = 32;

  std::size_t left_;
  int depth_ = 0;
  Status status_;
  std::forward_list<std::string> kept_;
};

// What a word, command or other small object costs, beside its text.
inline constexpr std::size_t kObjectCost = 8;

}  // namespace cordon::shell
