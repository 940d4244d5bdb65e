#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "cordon/net/engines.h"
#include "support/files.h"

namespace cordon::net {

class Consulting : public testing::Test {
 public:
  Consulting();
  ~Consulting() override;

 protected:
  using Pending = std::shared_ptr<std::optional<Consultation>>;

  // Starts the engines of a profile. Returns why it could not, or nothing.
  std::string Start(std::string_view toml);

  // About a shell tool's call.
  Pending Begin(const std::string& command);
  Consultation Await(const Pending& pending);
  Consultation Consult(const std::string& command) { return Await(Begin(command)); }
  // The first engine's failure if there is one, and otherwise its verdict.
  static std::string Outcome(const Consultation& consultation);
  std::string OutcomeOf(const std::string& command) { return Outcome(Consult(command)); }

  test::TempDirectory scratch;
  Path worktree = scratch / "work";
  Environment environment = {{"PATH", "/usr/bin:/bin"}, {"HOME", scratch.path()}};
  Kind kind = Kind::kToolCall;
  policy::State state;
  std::unique_ptr<boost::asio::io_context> io;
  std::unique_ptr<Engines> engines;
};

}  // namespace cordon::net
