#pragma once

#include <string>
#include <string_view>

#include "cordon/base/json.h"
#include "cordon/journal/key.h"

namespace cordon::journal {

// Gives the text of a JSON object a last member, "signature", which covers all the text before it.
Result<std::string> Sign(std::string_view object, const StateDirectory& state);

// The key that a signed record claims. If it claims none, one that verifies nothing.
PublicKey NamedKey(const Json& record);

// The key that the text names only serves to explain a failure.
Status CheckSignature(std::string_view object, const PublicKey& key);

}  // namespace cordon::journal
