#pragma once

#include <string>

#include "arguments.h"
#include "cordon/base/environment.h"
#include "cordon/journal/query.h"
#include "cordon/journal/verify.h"

// What the verbs that read the record share.
namespace cordon::cli {

inline constexpr const char* kRunHelp = "A run's id, the start of one, or \"last\"";

struct FoundRun {
  journal::StateDirectory state;
  journal::Run run;
};
Result<FoundRun> LookUpRun(std::string_view name, const Environment& environment);

// With `key`, or else the one that the run was imported under, or else this machine's.
Result<journal::Verification> VerifyRun(const FoundRun& found,
                                        std::optional<journal::PublicKey> key = {});

// For verbs that put a journal into words, which should not lend a damaged one their authority.
Result<journal::Verification> VerifyAndWarn(const FoundRun& found);

class FilterOptions {
 public:
  explicit FilterOptions(Arguments& arguments);
  FilterOptions(const FilterOptions&) = delete;
  FilterOptions& operator=(const FilterOptions&) = delete;

  // Call once the arguments are parsed.
  Result<journal::Filter> Resolve() const;

 private:
  journal::Filter filter_;
  std::string since_;
  std::string until_;
};

}  // namespace cordon::cli
