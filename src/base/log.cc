#include "cordon/base/log.h"

#include <cstdlib>
#include <memory>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "cordon/base/text.h"

namespace cordon::log {
namespace {

spdlog::logger& Logger() {
  static spdlog::logger logger = [] {
    spdlog::logger made("cordon", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_formatter(
        std::make_unique<spdlog::pattern_formatter>("%n: %v", spdlog::pattern_time_type::utc));
    made.set_level(spdlog::level::debug);
    return made;
  }();
  return logger;
}

bool DebugWanted() {
  const char* level = std::getenv("CORDON_LOG");
  return level != nullptr && std::string_view(level) == "debug";
}

}  // namespace

void Write(Level level, std::string_view message) {
  if (level == Level::kDebug && !DebugWanted()) return;
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn, spdlog::level::err};
  std::string text = level == Level::kWarning ? "warning: " : "";
  // Continuation lines are indented, so quoted text cannot pass for a message of Cordon's.
  for (const char c : Printable(message, Newlines::kKeep)) {
    text += c;
    if (c == '\n') text += "  ";
  }
  Logger().log(kLevels[static_cast<int>(level)], spdlog::string_view_t(text));
}

}  // namespace cordon::log
