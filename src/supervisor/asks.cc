#include "asks.h"

#include <random>
#include <utility>

namespace cordon::supervisor {

std::string Asks::NewId() {
  return fmt::format("{:08x}", std::random_device()());
}

void Asks::Park(const journal::Asked& asked, Answered answered) {
  Json description = {{"id", asked.id},
                      {"kind", Name(asked.event.kind)},
                      {"tool", asked.event.tool},
                      {"input", asked.event.input},
                      {"rule", asked.opinion.rule},
                      {"reason", asked.opinion.reason},
                      {"deadline", FormatTime(asked.deadline)}};
  boost::asio::steady_timer deadline(io_, asked.deadline - std::chrono::system_clock::now());
  Parked& parked = parked_
                       .emplace(asked.id, Parked{std::move(description), std::move(deadline),
                                                 std::move(answered)})
                       .first->second;
  parked.deadline.async_wait([this, id = asked.id](boost::system::error_code cancelled) {
    if (!cancelled) Answer({.outcome = journal::AskOutcome::kTimeout, .id = id});
  });
  announce_(parked.description);
}

bool Asks::Answer(journal::AskAnswer answer) {
  auto parked = parked_.extract(answer.id);
  if (!parked) return false;
  parked.mapped().answered(std::move(answer));
  return true;
}

Json Asks::List() const {
  Json list = Json::array();
  for (const auto& [id, parked] : parked_) list.push_back(parked.description);
  return list;
}

}  // namespace cordon::supervisor
