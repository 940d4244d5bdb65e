#pragma once

#include <string>

#include "cordon/base/names.h"
#include "cordon/journal/verify.h"

namespace cordon::journal {

enum class ReportFormat { kHtml, kMarkdown };
constexpr auto NamesOf(ReportFormat) {
  return Names("html", "markdown");
}

// One self-contained page about a run. It runs no script and fetches nothing.
Result<std::string> RenderReport(const Path& journal, const Verification& verification,
                                 ReportFormat format);

}  // namespace cordon::journal
