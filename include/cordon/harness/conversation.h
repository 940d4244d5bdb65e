#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/harness/launch.h"

// What is kept of a worker's home so that a later run can resume. The worker wrote all of it, so it
// is only ever put back where the profile's `conversation` says that such files go.
namespace cordon::harness {

inline constexpr std::size_t kMaxConversationBytes = std::size_t{64} << 20;

// Whether the harness's name for a conversation can be passed back to it as an argument.
bool IsSessionName(std::string_view name);

// The conversation's files below `home`, as one string. Follows no link.
Result<std::string> PackConversation(const profile::Harness& harness, int home);

// Its files, for the home at `home`.
Result<std::vector<GeneratedFile>> UnpackConversation(const profile::Harness& harness,
                                                      std::string_view packed, const Path& home);

}  // namespace cordon::harness
