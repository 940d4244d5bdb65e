#pragma once

#include <optional>
#include <string_view>

#include "gateway/format.h"

// What Responses and Chat Completions have in common.
namespace cordon::net::openai {

// The fields that change a request's rates.
void VetRates(Draft& draft);
// Images, files and sound, in any object of the conversation.
void VetMedia(Draft& draft, const Node& part);

// The two formats name the counts differently: `input` is "input_tokens" or "prompt_tokens".
std::optional<Usage> ReadUsage(const Node& counts, std::string_view input, std::string_view output);

ErrorReply MakeError(Trouble trouble, std::string_view message);

}  // namespace cordon::net::openai
