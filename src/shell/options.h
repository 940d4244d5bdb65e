#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "field.h"

namespace cordon::shell {

// The options of a program that take a value.
struct ValueOptions {
  std::string_view letters;
  std::string_view names;  // separated by spaces
  // Letters whose value is optional, and so only ever the rest of their word.
  std::string_view attached;
};

enum class Order { kMixed, kOptionsFirst };

// A program's arguments as getopt_long reads them.
class Options {
 public:
  Options(Fields arguments, const ValueOptions& values, Order order = Order::kMixed);

  // `names` are letters and long names without dashes, separated by spaces, as in "o output".
  bool Has(std::string_view names) const;
  std::vector<Field> Values(std::string_view names) const;
  const std::vector<Field>& operands() const { return operands_; }

 private:
  struct Option {
    std::string_view name;
    bool is_long = false;
    std::optional<Field> value;

    bool IsOneOf(std::string_view names) const;
  };

  // Each returns whether the option's value is the next argument.
  bool ReadLong(const Field& argument, const ValueOptions& values);
  bool ReadLetters(const Field& argument, const ValueOptions& values);

  std::vector<Option> options_;
  std::vector<Field> operands_;
};

}  // namespace cordon::shell
