#pragma once

#include <string>

#include "cordon/base/environment.h"
#include "cordon/journal/digest.h"

// Records and runs as text for a terminal, which nothing the worker wrote can steer.
namespace cordon::journal {

enum class Color { kOff, kOn };
// On for a terminal, unless NO_COLOR is set or TERM is "dumb".
Color ColorFor(int fd, const Environment& environment);

// A record that has just been appended, as a reader would find it, but with no secret replaced.
Json Stamped(const Record& record, Seq seq);

// One line, without its newline.
std::string RecordLine(const Json& record, Color color);

// How the run ended, what it was denied and what became of its work, in whole lines.
std::string Summary(const RunDigest& digest, Color color);
std::string Summary(const Landed& landed);

// The run_ended record with `answer`, `branch` and `changed_files`.
Json ResultJson(const RunDigest& digest);

}  // namespace cordon::journal
