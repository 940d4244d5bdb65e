#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/result.h"
#include "cordon/shell/analyze.h"

// Tools do not all read a path as the kernel does. Each file that one might take it for is a
// target.
namespace cordon::harness {

std::string_view TrimUnicode(std::string_view text);

// Tools differ over spaces around a path, and over whether ".." is resolved before links or after.
void AddReadings(std::string_view written, shell::Use use, std::vector<shell::Target>& targets);

// The path, and whatever a tool that forgives a model's slips might make of it: by dropping "@" or
// "file://", or by undoing %XX or a shell's backslashes, in any order and any number of times.
Result<std::vector<std::string>> LenientSpellings(std::string written);

}  // namespace cordon::harness
