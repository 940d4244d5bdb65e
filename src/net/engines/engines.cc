#include "cordon/net/engines.h"

#include <algorithm>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "cordon/base/text.h"
#include "engines/command.h"
#include "engines/server.h"

namespace cordon::net {
namespace engines {
namespace {

std::string_view TokenOf(const profile::Engine& settings, const Environment& environment) {
  return Trim(Lookup(environment, settings.token_env));
}

Result<std::unique_ptr<Engine>> StartOne(boost::asio::io_context& io,
                                         const profile::Engine& settings,
                                         const Environment& environment,
                                         const std::vector<Path>& untrusted) {
  const std::string_view token = TokenOf(settings, environment);
  if (token.empty() && !settings.token_env.empty()) {
    return Fail("the variable that its token_env names is not set");
  }
  if (settings.type != profile::EngineType::kCommand) {
    return ConnectToServer(io, settings, token, environment);
  }
  return StartCommand(io, CORDON_TRY(PlanInvocation(settings.command, environment, untrusted)),
                      settings.timeout);
}

// One event's answers as they come in.
class Poll {
 public:
  Poll(std::vector<std::string> names, std::vector<std::string> secrets, Json input,
       std::function<void(Consultation)> done)
      : names_(std::move(names)),
        secrets_(std::move(secrets)),
        input_(std::move(input)),
        answers_(names_.size()),
        missing_(names_.size()),
        done_(std::move(done)) {}

  void Take(std::size_t engine, Answer answer) {
    answers_[engine] = std::move(answer);
    if (--missing_ > 0) return;
    Consultation consultation;
    for (std::size_t i = 0; i < answers_.size(); ++i) {
      policy::Opinion opinion = Weigh(std::move(answers_[i]), consultation.rewritten_input);
      opinion.layer = policy::Layer::kEngine;
      opinion.rule = names_[i];
      consultation.opinions.push_back(std::move(opinion));
    }
    done_(std::move(consultation));
  }

 private:
  policy::Opinion Weigh(Answer answer, std::optional<Json>& rewritten) const {
    if (HoldsSecret(answer.opinion.reason)) {
      answer.opinion.reason = "the engine's reason is withheld, since it quotes a credential";
    }
    if (!answer.input || *answer.input == input_ || answer.opinion.verdict == Verdict::kDeny) {
      return std::move(answer.opinion);
    }
    if (HoldsSecret(Dump(*answer.input))) {
      return NoAnswer(Lapse::kUnintelligible, "its rewrite holds an engine's credential").opinion;
    }
    if (rewritten && *rewritten != *answer.input) {
      return NoAnswer(Lapse::kUnintelligible, "its rewrite conflicts with another's").opinion;
    }
    rewritten = std::move(answer.input);
    return std::move(answer.opinion);
  }

  bool HoldsSecret(std::string_view text) const {
    return std::ranges::any_of(secrets_, [&](const std::string& secret) {
      return text.find(secret) != std::string_view::npos;
    });
  }

  std::vector<std::string> names_;
  std::vector<std::string> secrets_;  // which no answer may carry to the worker
  Json input_;
  std::vector<Answer> answers_;
  std::size_t missing_;
  std::function<void(Consultation)> done_;
};

struct Seat {
  std::string name;
  std::vector<Kind> kinds;
  std::unique_ptr<Engine> engine;

  bool Takes(Kind kind) const { return std::ranges::count(kinds, kind) != 0; }
};

class Panel : public Engines {
 public:
  Panel(boost::asio::io_context& io, std::vector<Seat> seats, std::vector<std::string> secrets)
      : io_(io), seats_(std::move(seats)), secrets_(std::move(secrets)) {}

  bool Takes(Kind kind) const override {
    return std::ranges::any_of(seats_, [&](const Seat& seat) { return seat.Takes(kind); });
  }

  void Consult(const policy::Event& event, const policy::State& state,
               std::function<void(Consultation)> done) override {
    std::vector<std::string> names;
    std::vector<Engine*> asked;
    for (const Seat& seat : seats_) {
      if (!seat.Takes(event.kind)) continue;
      names.push_back(seat.name);
      asked.push_back(seat.engine.get());
    }
    if (asked.empty()) {
      boost::asio::post(io_, [done = std::move(done)] { done({}); });
      return;
    }
    const auto poll =
        std::make_shared<Poll>(std::move(names), secrets_, event.input, std::move(done));
    for (std::size_t i = 0; i < asked.size(); ++i) {
      asked[i]->Ask(event, state, [poll, i](Answer answer) { poll->Take(i, std::move(answer)); });
    }
  }

 private:
  boost::asio::io_context& io_;
  std::vector<Seat> seats_;
  std::vector<std::string> secrets_;
};

}  // namespace
}  // namespace engines

Result<std::unique_ptr<Engines>> Engines::Start(boost::asio::io_context& io,
                                                const profile::Profile& profile,
                                                const Environment& environment,
                                                const std::vector<Path>& untrusted) {
  std::vector<engines::Seat> seats;
  for (const profile::Engine& settings : profile.engines) {
    auto engine = engines::StartOne(io, settings, environment, untrusted);
    if (!engine) return Fail("cannot use the engine {}: {}", settings.name, engine.error().message);
    seats.push_back({settings.name, settings.kinds, *std::move(engine)});
  }
  return std::make_unique<engines::Panel>(io, std::move(seats),
                                          EngineSecrets(profile, environment));
}

std::vector<std::string> EngineSecrets(const profile::Profile& profile,
                                       const Environment& environment) {
  std::vector<std::string> secrets;
  for (const profile::Engine& settings : profile.engines) {
    const std::string_view token = engines::TokenOf(settings, environment);
    if (!token.empty()) secrets.emplace_back(token);
  }
  return secrets;
}

}  // namespace cordon::net
