#include <algorithm>
#include <utility>

#include "cordon/base/links.h"
#include "cordon/crew/mcp.h"
#include "mcp/workers.h"

namespace cordon::crew {
namespace {

// They are read once, now: the agent may well be able to write the files.
Result<std::vector<Choice>> LoadChoices(const std::vector<std::string>& names,
                                        const Environment& environment) {
  std::vector<Choice> choices;
  for (const std::string& name : names) {
    profile::Profile loaded = CORDON_TRY(profile::Load({{name}}, environment));
    Choice choice{Path(name).stem(), std::make_shared<profile::Profile>(std::move(loaded))};
    if (std::ranges::count(choices, choice.name, &Choice::name) > 0) {
      return Fail("two profiles would both be offered as {}; rename one", choice.name);
    }
    choices.push_back(std::move(choice));
  }
  return choices;
}

}  // namespace

Result<int> ServeMcp(const McpOptions& options, const Environment& environment, int input,
                     int output) {
  std::vector<Choice> choices = CORDON_TRY(LoadChoices(options.profiles, environment));
  McpOptions settled = options;
  settled.directory = CORDON_TRY(Canonical(options.directory));

  Workers workers(std::move(settled), std::move(choices), environment);
  Outbox outbox(output);
  McpConnection connection(input, outbox, workers);
  while (connection.open() && !workers.stopped()) {
    pollfd streams[] = {{.fd = input, .events = POLLIN}, outbox.Awaited()};
    workers.Attend(streams);
    outbox.Flush();
    if (streams[0].revents != 0) connection.Read();
  }
  Result<int> status = workers.Close();
  outbox.Flush(std::chrono::seconds(30));
  return status;
}

}  // namespace cordon::crew
