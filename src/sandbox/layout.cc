#include "layout.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

namespace cordon::sandbox {
namespace {

std::vector<Node> StandardNodes(const Path& home) {
  std::vector<Node> nodes = {
      {"/proc", ProcFs{}},
      {"/proc/keys", Mask{}},  // lists the caller's keys, which have no namespace
      {"/dev/pts", PtyFs{}},
      {"/dev/ptmx", Symlink{"pts/ptmx"}},
      {"/dev/fd", Symlink{"/proc/self/fd"}},
      {"/dev/stdin", Symlink{"/proc/self/fd/0"}},
      {"/dev/stdout", Symlink{"/proc/self/fd/1"}},
      {"/dev/stderr", Symlink{"/proc/self/fd/2"}},
      {"/dev/shm", Scratch{}},
      {"/tmp", Scratch{}},
      {"/var/tmp", Scratch{}},
      {home, Scratch{0700}},
  };
  // A device on a read-only mount can still be written, but its owner and mode cannot be changed.
  for (const char* device :
       {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}) {
    nodes.push_back({device, Bind{device, Access::kReadOnly, Owner::kSystem}});
  }
  return nodes;
}

bool IsNormalBelowRoot(const Path& path) {
  const std::string closed = path.native() + '/';
  return closed.starts_with('/') && closed.find("//") == std::string::npos &&
         closed.find("/./") == std::string::npos && closed.find("/../") == std::string::npos &&
         closed.find('\0') == std::string::npos && closed.size() > 1;
}

bool MustStayInPlace(const Node& node) {
  const auto* generated = std::get_if<Generated>(&node.what);
  return generated != nullptr ? generated->access == Access::kReadOnly : !node.Is<Symlink>();
}

class Arranger {
 public:
  // Nodes must come parents first.
  void Add(Node node) {
    const std::string target = node.target.native();
    for (std::size_t end = target.find('/', 1); end != std::string::npos;
         end = target.find('/', end + 1)) {
      Descend(std::string_view(target).substr(0, end), node);
    }
    index_[target] = layout_.size();
    layout_.push_back(std::move(node));
  }

  Layout Take() { return std::move(layout_); }

 private:
  void Descend(std::string_view directory, Node& node) {
    auto found = index_.find(directory);
    if (found == index_.end()) {
      if (node.base && !layout_[*node.base].Own()) return;
      found = index_.emplace(directory, layout_.size()).first;
      layout_.push_back({directory, Passage{}, node.base});
    }
    if (auto* passage = std::get_if<Passage>(&layout_[found->second].what)) {
      passage->pinned |= node.base && layout_[*node.base].Is<Scratch>() && MustStayInPlace(node);
    } else {
      node.base = found->second;
    }
  }

  Layout layout_;
  std::map<std::string, std::size_t, std::less<>> index_;
};

}  // namespace

Result<Layout> LayOut(const Plan& plan, const std::vector<Path>& sealed) {
  // The last word on a target is the only one that could be seen. A prefix sorts first.
  std::map<std::string, Node> wanted;
  for (Node& node : StandardNodes(plan.home)) wanted[node.target.native()] = std::move(node);
  for (const Mount& mount : plan.mounts) {
    std::visit([&](const auto& what) { wanted[mount.target.native()] = {mount.target, what}; },
               mount.what);
  }
  for (const Path& path : sealed) wanted[path.native()] = {path, Seal{}};
  for (const Listener& listener : plan.listeners) {
    if (const auto* socket = std::get_if<UnixListener>(&listener.address)) {
      const Path directory = socket->path.parent_path();
      wanted.try_emplace(directory.native(), Node{directory, Passage{}});
    }
  }

  Arranger arranger;
  for (auto& [target, node] : wanted) {
    if (!IsNormalBelowRoot(node.target)) {
      return Fail("cannot mount at \"{}\": it must be a normal, absolute path below /", target);
    }
    arranger.Add(std::move(node));
  }
  return arranger.Take();
}

}  // namespace cordon::sandbox
