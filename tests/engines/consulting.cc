#include "consulting.h"

#include <utility>

#include <boost/asio/io_context.hpp>

#include "cordon/base/untrusted.h"

namespace cordon::net {

Consulting::Consulting() : io(std::make_unique<boost::asio::io_context>()) {
  test::Put(worktree / "README.md", "");
}

Consulting::~Consulting() = default;

std::string Consulting::Start(std::string_view toml) {
  test::Put(scratch / "profile.toml", toml);
  const auto profile = profile::Load({.names = {scratch / "profile.toml"}}, environment);
  if (!profile) return profile.error().message;
  auto started =
      Engines::Start(*io, *profile, environment,
                     UntrustedPlaces(worktree, {}, profile->filesystem.write, environment));
  if (!started) return started.error().message;
  engines = *std::move(started);
  return "";
}

Consulting::Pending Consulting::Begin(const std::string& command) {
  auto pending = std::make_shared<std::optional<Consultation>>();
  const policy::Event event{.kind = kind,
                            .harness = "claude",
                            .tool = "Bash",
                            .action = Action::kShell,
                            .input = {{"command", command}}};
  engines->Consult(event, state, [pending](Consultation consultation) {
    EXPECT_FALSE(pending->has_value());
    *pending = std::move(consultation);
  });
  EXPECT_FALSE(pending->has_value());
  return pending;
}

Consultation Consulting::Await(const Pending& pending) {
  io->restart();
  while (!pending->has_value() && io->run_one() != 0) {
  }
  return pending->value();
}

std::string Consulting::Outcome(const Consultation& consultation) {
  const policy::Opinion& opinion = consultation.opinions.at(0);
  if (opinion.failure.empty()) return std::string(Name(opinion.verdict));
  EXPECT_EQ(opinion.verdict, Verdict::kDeny);
  return opinion.failure;
}

}  // namespace cordon::net
