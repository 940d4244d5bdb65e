#pragma once

#include <functional>
#include <map>
#include <string>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include "cordon/journal/records.h"

namespace cordon::supervisor {

// The calls that are waiting for a person.
class Asks {
 public:
  using Answered = std::function<void(journal::AskAnswer)>;
  // Told of each new ask, in the form that List gives.
  using Announce = std::function<void(const Json&)>;

  Asks(boost::asio::io_context& io, Announce announce) : io_(io), announce_(std::move(announce)) {}

  // Short enough to type, and unlike any other run's.
  static std::string NewId();

  // `answered` is called exactly once, at the deadline if not before.
  void Park(const journal::Asked& asked, Answered answered);

  // False if no such ask is waiting.
  bool Answer(journal::AskAnswer answer);

  Json List() const;
  bool empty() const { return parked_.empty(); }

 private:
  struct Parked {
    Json description;
    boost::asio::steady_timer deadline;
    Answered answered;
  };

  boost::asio::io_context& io_;
  Announce announce_;
  std::map<std::string, Parked> parked_;
};

}  // namespace cordon::supervisor
