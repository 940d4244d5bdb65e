#include "egress/registries.h"

#include <algorithm>

#include "cordon/base/subprocess.h"
#include "cordon/base/text.h"
#include "cordon/base/untrusted.h"
#include "outbound/url.h"

namespace cordon::net {

Result<RegistryHosts> AskRegistry(const profile::Registry& registry, Environment environment,
                                  const std::vector<Path>& untrusted) {
  // `npm run` exports the repository's .npmrc, as variables in lower case.
  if (environment.contains("npm_lifecycle_event")) {
    std::erase_if(environment, [](const auto& entry) { return entry.first.starts_with("npm_"); });
  }
  const auto fail = [&](std::string_view why) {
    return Fail("cannot ask {} for its hosts: {}; list them in [network] allow instead",
                registry.name, Abbreviate(Trim(why), 300));
  };
  const Result<Invocation> command = PlanInvocation(registry.command, environment, untrusted);
  if (!command) return fail(command.error().message);
  const Result<Finished> finished = RunSubprocess(
      {.argv = command->Argv(), .environment = command->environment, .directory = "/"});
  if (!finished) return fail(finished.error().message);
  if (finished->exit_code != 0) return fail(finished->err);

  std::string words = finished->out;
  std::ranges::replace_if(
      words, [](char c) { return c == ',' || c == '|' || c == '"' || c == '\n'; }, ' ');
  RegistryHosts found;
  for (const std::string_view word : Split(words, ' ')) {
    const Result<Url> url = ParseUrl(Trim(word));
    if (!url) continue;
    if (found.hosts.empty()) found.first_url = url->Origin() + url->target;
    found.hosts.push_back(CORDON_TRY(profile::ParseHostPort(url->Authority())));
  }
  if (found.hosts.empty()) return fail("it named none");
  return found;
}

}  // namespace cordon::net
