#pragma once

#include <string>
#include <vector>

#include "cordon/base/json.h"

namespace cordon::profile {

// Blanks the secrets that no table's reader can know for one, and adds them to `secrets`:
// variables, headers and options named like a credential, and the password in a URL.
void RedactLikelySecrets(Json& document, std::vector<std::string>& secrets);

}  // namespace cordon::profile
