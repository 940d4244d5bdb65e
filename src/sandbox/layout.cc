#include "layout.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

namespace cordon::sandbox {
namespace {

// By target, so that a parent sorts first.
using Wanted = std::map<std::string, decltype(Node::what)>;

const Wanted& StandardNodes() {
  static const Wanted kNodes = [] {
    Wanted nodes = {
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
    };
    // A device on a read-only mount can still be written, but its owner and mode cannot be changed.
    for (const char* device :
         {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}) {
      nodes[device] = Bind{device, Access::kReadOnly, Owner::kSystem};
    }
    return nodes;
  }();
  return kNodes;
}

bool IsNormalBelowRoot(const std::string& path) {
  const std::string closed = path + '/';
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
  explicit Arranger(const std::vector<std::string>& displaced) {
    for (const auto& [target, what] : StandardNodes()) {
      if (std::ranges::count(displaced, target) == 0) Add(target, what);
    }
  }

  bool Has(const std::string& target) const { return index_.contains(target); }

  // Nodes must come parents first.
  void Add(const std::string& target, decltype(Node::what) what) {
    Node node{target, std::move(what)};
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

std::vector<std::string> FindDisplaced(const Plan& plan, const std::vector<Path>& sealed) {
  std::vector<std::string> displaced;
  for (const auto& [standard, what] : StandardNodes()) {
    const auto covers = [path = std::string_view(standard)](const Path& target) {
      const std::string& above = target.native();
      return path.starts_with(above) && (path.size() == above.size() || path[above.size()] == '/');
    };
    if (covers(plan.home) || std::ranges::any_of(plan.mounts, covers, &Mount::target) ||
        std::ranges::any_of(sealed, covers)) {
      displaced.push_back(standard);
    }
  }
  return displaced;
}

Layout LayOutHull(const std::vector<std::string>& displaced) {
  return Arranger(displaced).Take();
}

Result<Layout> LayOut(const Plan& plan, const std::vector<Path>& sealed) {
  const std::vector<std::string> displaced = FindDisplaced(plan, sealed);
  if (std::ranges::count(displaced, "/proc") != 0) return Fail("cannot mount over /proc");
  Arranger arranger(displaced);
  // The last word on a target is the only one that could be seen.
  Wanted wanted;
  for (const std::string& target : displaced) wanted[target] = StandardNodes().at(target);
  wanted[plan.home] = Scratch{0700};
  for (const Mount& mount : plan.mounts) {
    std::visit([&](const auto& what) { wanted[mount.target] = what; }, mount.what);
  }
  for (const Path& path : sealed) wanted[path] = Seal{};
  for (const Listener& listener : plan.listeners) {
    if (const auto* socket = std::get_if<UnixListener>(&listener.address)) {
      const std::string directory = socket->path.parent_path();
      if (!arranger.Has(directory)) wanted.try_emplace(directory, Passage{});
    }
  }

  for (auto& [target, what] : wanted) {
    if (!IsNormalBelowRoot(target)) {
      return Fail("cannot mount at \"{}\": it must be a normal, absolute path below /", target);
    }
    arranger.Add(target, std::move(what));
  }
  return arranger.Take();
}

}  // namespace cordon::sandbox
