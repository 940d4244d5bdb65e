#pragma once

#include <array>
#include <optional>

#include "cordon/base/fd.h"
#include "layout.h"
#include "streams.h"

namespace cordon::sandbox {

// All that pid 1 needs to know and could not inherit, being older than the plan.
struct Brief {
  // Without what the outline and the layout have.
  Plan plan;
  Layout layout;
  std::optional<Terminal> terminal;
  std::array<Fd, 3> streams;
};

Status SendBrief(int channel, const Plan& plan, const Layout& layout, const Streams& streams);
Result<Brief> ReceiveBrief(int channel);

}  // namespace cordon::sandbox
