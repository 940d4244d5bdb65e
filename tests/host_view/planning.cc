#include "planning.h"

namespace cordon::sandbox {

Planning::Planning()
    : request{.environment = {{"HOME", home}, {"PATH", "/usr/bin:/bin"}},
              .argv = {"true"},
              .cwd = worktree,
              .worktree = worktree,
              .state_directory = state,
              .absent = {checkout, checkout / ".git"},
              .repository = checkout / ".git"} {
  File(checkout / ".git/HEAD");
  File(worktree / "README.md");
  File(home / ".ssh/id_ed25519");
}

Planning::Seen Planning::At(const Path& path) const {
  const Mount* top = nullptr;
  for (const Mount& mount : plan.mounts) {
    if (!IsWithin(path, mount.target)) continue;
    if (top == nullptr || IsWithin(mount.target, top->target)) top = &mount;
  }
  const Bind* bind = top == nullptr ? nullptr : std::get_if<Bind>(&top->what);
  if (bind == nullptr) return Seen::kAbsent;
  return bind->access == Access::kWritable ? Seen::kWritable : Seen::kReadOnly;
}

void Planning::OnPath(const Path& directory) {
  request.environment["PATH"].insert(0, directory.native() + ":");
}

Path Planning::File(const Path& path) {
  test::Put(path, "content\n");
  return path;
}

Path Planning::Program(const Path& path, std::string_view first_line) {
  test::Put(path, fmt::format("{}\n", first_line), 0755);
  return path;
}

Path Planning::Link(const Path& path, const Path& destination) {
  std::filesystem::create_directories(path.parent_path());
  std::filesystem::create_symlink(destination, path);
  return path;
}

}  // namespace cordon::sandbox
