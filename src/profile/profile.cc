#include "cordon/profile/profile.h"

#include <utility>

#include "cordon/base/text.h"
#include "cordon/profile/overlay.h"
#include "layers.h"
#include "redact.h"
#include "tables/tables.h"

namespace cordon::profile {
namespace {

std::string HarnessName(const Document& document) {
  return std::string(StringMember(Member(document.value, "harness"), "name"));
}

Result<Profile> Interpret(Document& document) {
  Profile profile;
  Reading reading;
  Value(document.value, document.origin, "", reading).AsTable([&](Table& top) {
    // Layers has taken these out. Naming them lets a misspelling be traced to them.
    top.Find("extends");
    top.Find("description");
    for (const auto read : {ReadHarness, ReadWorktree, ReadHost, ReadNetwork, ReadGateway,
                            ReadControls, ReadPolicy, ReadEngines}) {
      read(top, profile);
    }
  });
  if (reading.error) return Failure(*reading.error);
  profile.resolved = std::move(document.value);
  profile.secrets = std::move(reading.secrets);
  RedactLikelySecrets(profile.resolved, profile.secrets);
  return profile;
}

}  // namespace

Result<Profile> Load(const Selection& selection, const Environment& environment) {
  return Load(selection, environment, {});
}

Result<Profile> Load(const Selection& selection, const Environment& environment,
                     const Overlay& overlay) {
  Layers layers(Lookup(environment, "HOME"), overlay);
  CORDON_TRY(layers.Add(std::string_view("defaults")));
  for (const std::string_view name : selection.names) {
    const std::string harness = HarnessName(layers.document());
    CORDON_TRY(layers.Add(name));
    if (!harness.empty() && harness != HarnessName(layers.document())) {
      return Fail("the profile {} is for another harness than {}, and a run has one", name,
                  harness);
    }
  }
  if (!selection.overrides.empty()) {
    CORDON_TRY(layers.Add(DocumentOf(selection.overrides, "the command line")));
  }
  Profile profile = CORDON_TRY(Interpret(layers.document()));
  profile.name = Join(selection.names, "+");
  profile.sources = std::move(layers.sources());
  profile.source_links = std::move(layers.links());
  return profile;
}

Result<Profile> FromResolved(const Json& resolved) {
  Document document{.value = resolved, .origin = {.file = "the recorded profile"}};
  return Interpret(document);
}

}  // namespace cordon::profile
