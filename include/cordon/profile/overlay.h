#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cordon/profile/profile.h"

// Loading a profile whose files come from somewhere other than the disk, such as a commit.
namespace cordon::profile {

struct OverlaidFile {
  Path path;  // absolute and with no links: where its `extends` start from
  std::string text;
};

// Asked first about every file, those that are extended too. Nothing leaves the file to the disk.
using Overlay = std::function<Result<std::optional<OverlaidFile>>(const Path& path)>;

Result<Profile> Load(const Selection& selection, const Environment& environment,
                     const Overlay& overlay);

}  // namespace cordon::profile
