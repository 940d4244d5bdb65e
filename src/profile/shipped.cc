#include "cordon/profile/shipped.h"

#include <algorithm>
#include <tuple>

#include "cordon/profile/profile.h"
#include "document.h"
#include "embedded.h"

namespace cordon::profile {

Result<std::vector<Listing>> ListShipped() {
  std::vector<Listing> listings;
  for (const Embedded& embedded : EmbeddedProfiles()) {
    Listing& listing = listings.emplace_back(Listing{.name = std::string(embedded.name)});
    const Document own = Unpack(embedded.document, embedded.name);
    listing.description = StringMember(own.value, "description");
    const Profile profile = CORDON_TRY(Load({.names = {listing.name}}, {}));
    if (!profile.harness.name.empty()) listing.role = Role::kHarness;
    if (embedded.preset) listing.role = Role::kPreset;
  }
  std::ranges::sort(listings, {}, [](const Listing& one) { return std::tie(one.role, one.name); });
  return listings;
}

}  // namespace cordon::profile
