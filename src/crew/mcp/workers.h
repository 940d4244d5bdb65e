#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "cordon/crew/mcp.h"
#include "cordon/journal/tree_show.h"
#include "crew.h"
#include "mcp/catalog.h"
#include "mcp/protocol.h"

namespace cordon::crew {

// The tools of `cordon mcp`, and the workers that they have started.
class Workers : public ToolBox {
 public:
  Workers(McpOptions options, std::vector<Choice> choices, const Environment& environment)
      : options_(std::move(options)), choices_(std::move(choices)), environment_(environment) {}

  std::string Instructions() const override;
  Json List() const override { return Catalog(choices_); }
  void Call(std::string_view tool, const Json& arguments, const Json& id, Reply reply) override;
  void Cancel(const Json& id) override;

  // Whether the operator has ended the session.
  bool stopped() const { return crew_ && crew_->stopped(); }
  // Waits for something to happen, here or to `others`, and answers the waits that are then over.
  void Attend(std::span<pollfd> others);
  // Stops every worker, answers every wait and seals the session. Returns the exit status.
  Result<int> Close();

 private:
  using Clock = std::chrono::steady_clock;
  struct Waiter {
    Json id;
    std::size_t worker;
    Clock::time_point deadline;
    Reply reply;
  };

  Result<Job> JobFor(const Json& arguments) const;
  Result<Json> Start(const Json& arguments);
  Status BeginSession(const worktree::Worktree& origin);
  Json Roll();
  std::optional<std::size_t> Find(std::string_view name) const;
  void AnswerWaiters();

  McpOptions options_;
  std::vector<Choice> choices_;
  const Environment& environment_;
  // From the first worker on: a session that starts none leaves no record.
  std::optional<Crew> crew_;
  std::vector<journal::Watch> watches_;  // one for each of the crew's children
  std::vector<Waiter> waiters_;
};

}  // namespace cordon::crew
