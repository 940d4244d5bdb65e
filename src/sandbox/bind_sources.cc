#include "bind_sources.h"

#include <sys/mount.h>

#include <algorithm>
#include <vector>

#include "kernel.h"
#include "mounts.h"
#include "protocol.h"

namespace cordon::sandbox {
namespace {

// Outermost first.
std::vector<Path> UntrustedTrees(const Layout& layout, const Path& cwd) {
  std::vector<Path> trees;
  for (const Node& node : layout) {
    const auto* bind = std::get_if<Bind>(&node.what);
    if (bind == nullptr || bind->owner != Owner::kUser) continue;
    if (bind->access == Access::kWritable || IsWithin(cwd, node.target)) {
      trees.push_back(bind->source);
    }
  }
  std::ranges::sort(trees);
  return trees;
}

bool IsIn(Share share, const Node& node) {
  const auto* bind = std::get_if<Bind>(&node.what);
  if (bind == nullptr || share == Share::kAll) return bind != nullptr;
  const std::string_view source = bind->source.native();
  const std::string_view directory = source.substr(0, source.rfind('/'));
  const bool in_the_open = bind->owner == Owner::kSystem && bind->access == Access::kReadOnly &&
                           (directory == "/etc" || directory == "/dev");
  return in_the_open == (share == Share::kStrangers);
}

Result<Fd> CloneSource(const Path& source, const std::vector<Path>& untrusted) {
  const auto above =
      std::ranges::find_if(untrusted, [&](const Path& tree) { return IsWithin(source, tree); });
  if (above == untrusted.end() || *above == source) return CloneTree(AT_FDCWD, source);
  const Fd top = CORDON_TRY(Open(*above, O_PATH));
  const Result<Fd> found = OpenBeneath(top.get(), source.lexically_relative(*above), O_PATH);
  if (found) return CloneTree(found->get(), "");
  if (found.error().code != ELOOP) return Failure(found.error());
  return Fail("it is reached through a symbolic link in {}; name the real path", *above);
}

Result<BindSource> OpenBindSource(const Bind& bind, const std::vector<Path>& untrusted) {
  BindSource source{CORDON_TRY(CloneSource(bind.source, untrusted))};
  source.status = CORDON_TRY(StatusOf(source.tree.get()));
  std::uint64_t attributes = MOUNT_ATTR_NOSUID;
  if (!S_ISCHR(source.status.st_mode)) attributes |= MOUNT_ATTR_NODEV;
  if (bind.access == Access::kReadOnly) attributes |= MOUNT_ATTR_RDONLY;
  CORDON_TRY(RestrictTree(source.tree.get(), attributes));
  return source;
}

}  // namespace

Result<BindSources> OpenBindSources(const Layout& layout, const Path& cwd, Share share,
                                    std::size_t first) {
  const std::vector<Path> untrusted = UntrustedTrees(layout, cwd);
  BindSources sources;
  for (std::size_t i = first; i < layout.size(); ++i) {
    if (!IsIn(share, layout[i])) continue;
    const Bind& bind = std::get<Bind>(layout[i].what);
    Result<BindSource> source = OpenBindSource(bind, untrusted);
    if (!source) {
      return Failure(Error{fmt::format("cannot bind {}: {}", bind.source, source.error().message),
                           source.error().code});
    }
    sources.emplace(i, std::move(*source));
  }
  return sources;
}

Status SendBindSources(int channel, const BindSources& sources, bool root_group) {
  std::vector<int> trees;
  for (const auto& [index, source] : sources) {
    trees.push_back(source.tree.get());
    if (trees.size() == kMaxMessageDescriptors || index == sources.rbegin()->first) {
      CORDON_TRY(Tell(channel, Word::kBinds, root_group ? 1 : 0, {}, trees));
      trees.clear();
    }
  }
  return {};
}

Result<MappedBinds> ReceiveBindSources(int channel, const Layout& layout) {
  MappedBinds binds;
  std::vector<Fd> trees;
  std::size_t taken = 0;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    if (!IsIn(Share::kSupervisors, layout[i])) continue;
    if (taken == trees.size()) {
      Note note = CORDON_TRY(Hear(channel));
      binds.root_group = note.number != 0;
      trees = std::move(note.descriptors);
      taken = 0;
    }
    if (trees.empty()) return Fail("the run was called off");
    const struct stat status = CORDON_TRY(StatusOf(trees[taken].get()));
    binds.sources.emplace(i, BindSource{std::move(trees[taken++]), status});
  }
  return binds;
}

}  // namespace cordon::sandbox
