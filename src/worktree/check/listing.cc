#include "check/listing.h"

#include <algorithm>
#include <map>
#include <utility>

namespace cordon::worktree::check {

Listing::Listing(const TreeListing& files) {
  files_.reserve(files.size());
  for (const auto& [path, version] : files) files_.push_back({path, &version});
}

void Listing::Apply(Edits edits) {
  if (edits.empty()) return;
  std::map<std::string_view, const Version*> changes;
  for (const Edit& edit : applied_.emplace_front(std::move(edits))) {
    const Version*& version = changes[edit.path];
    if (edit.version.mode != 0) version = &edit.version;
  }
  std::vector<File> merged;
  merged.reserve(files_.size() + changes.size());
  auto next = files_.begin();
  for (const auto& [path, version] : changes) {
    const auto same = std::ranges::equal_range(next, files_.end(), path, {}, &File::path);
    merged.insert(merged.end(), next, same.begin());
    if (version != nullptr) merged.push_back({path, version});
    next = same.end();
  }
  merged.insert(merged.end(), next, files_.end());
  files_ = std::move(merged);
}

std::span<const Listing::File> Listing::FilesBelow(std::string_view directory) const {
  if (directory.empty()) return files_;
  const auto from = [&](char separator) {
    return std::ranges::lower_bound(files_, std::string(directory) + separator, {}, &File::path);
  };
  return {from('/'), from('/' + 1)};
}

const Version& Listing::At(std::string_view path) const {
  static const Version kNothing;
  const File* file = Find(files_, path);
  return file == nullptr ? kNothing : *file->version;
}

const Listing::File* Listing::Find(std::span<const File> among, std::string_view path) {
  const auto found = std::ranges::lower_bound(among, path, {}, &File::path);
  return found != among.end() && found->path == path ? &*found : nullptr;
}

}  // namespace cordon::worktree::check
