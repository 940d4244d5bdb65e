#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cordon/profile/overlay.h"
#include "cordon/profile/profile.h"
#include "document.h"

namespace cordon::profile {

// Profiles, laid one over another. Each goes in once, after those that it extends.
class Layers {
 public:
  Layers(std::string_view home, Overlay overlay) : home_(home), overlay_(std::move(overlay)) {}
  // The document borrows its file names from this object.
  Layers(const Layers&) = delete;
  Layers& operator=(const Layers&) = delete;

  // A shipped name, or a path from the current directory.
  Status Add(std::string_view name) { return Add(name, Path(), ""); }
  Status Add(Document layer);

  Document& document() { return merged_; }
  std::vector<Source>& sources() { return sources_; }
  std::vector<Path>& links() { return links_; }

 private:
  struct File;

  // `context` goes before an error in finding the profile.
  Status Add(std::string_view name, const Path& directory, std::string_view context);
  Result<File> Find(std::string_view name, const Path& directory) const;
  Status AddAncestors(Document& layer, const Path& directory);
  Status DropDisabledRules(Document& layer);

  std::string home_;
  Overlay overlay_;
  Document merged_;
  std::vector<Source> sources_;
  std::vector<Path> links_;
  std::deque<std::string> file_names_;
  std::set<std::string> finished_;
  std::set<std::string> disabled_;
  std::vector<const File*> in_progress_;
};

}  // namespace cordon::profile
