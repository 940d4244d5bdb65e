#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cordon/base/names.h"
#include "cordon/journal/records.h"
#include "gateway/budget.h"
#include "gateway/draft.h"
#include "gateway/estimator.h"
#include "gateway/reply.h"
#include "gateway/routes.h"

namespace cordon::net {

// How far a request got, which decides what it is charged when the reply gives no usage.
enum class TurnEnd {
  kNotSent,
  kCut,    // sent, and no whole reply came: it is charged its reservation
  kError,  // the provider said that it failed
  kComplete,
};
constexpr auto NamesOf(TurnEnd) {
  return Names("not_sent", "cut", "error", "complete");
}

// One request and what came of it.
struct Turn {
  Turn(Route to, Draft request) : route(std::move(to)), draft(std::move(request)) {}

  Route route;
  Draft draft;
  std::string text;  // the body as it is sent
  Json redactions;

  std::optional<Tariff> tariff;
  std::vector<Prefix> prefixes;  // only under a cap
  Demand demand;
  Reservation reservation;
  std::optional<journal::Seq> decision;
  std::chrono::steady_clock::time_point started;

  TurnEnd end = TurnEnd::kNotSent;
  int status = 0;
  Reply reply;
  std::string error;
};

}  // namespace cordon::net
