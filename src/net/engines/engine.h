#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "cordon/base/clock.h"
#include "cordon/base/names.h"
#include "cordon/policy/decision.h"
#include "cordon/policy/event.h"

// One outside engine, and the contract that all of them keep.
namespace cordon::net::engines {

inline constexpr std::size_t kMaxAnswerBytes = 8 << 20;

enum class Lapse { kUnreachable, kTimeout, kUndefined, kUnintelligible };
constexpr auto NamesOf(Lapse) {
  return Names("unreachable", "timeout", "undefined", "unintelligible");
}

// The opinion lacks its layer and the engine's name.
struct Answer {
  policy::Opinion opinion;
  std::optional<Json> input;
};

using Answered = std::function<void(Answer)>;

class Engine {
 public:
  virtual ~Engine() = default;

  // Calls `done` once, on the event loop, after Ask has returned and within the engine's timeout.
  virtual void Ask(const policy::Event& event, const policy::State& state, Answered done) = 0;
};

// What an engine receives.
Json Question(const policy::Event& event, const policy::State& state);

// Reads {"verdict": ...}. Whatever is not exactly that denies.
Answer ReadAnswer(const Json& reply);

// A denial that is no verdict of the engine's.
Answer NoAnswer(Lapse lapse, std::string_view why);
Answer NoAnswerWithin(Duration timeout);

}  // namespace cordon::net::engines
