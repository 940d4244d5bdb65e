#pragma once

#include <fcntl.h>

#include <filesystem>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "cordon/paths/normalize.h"
#include "support/files.h"

namespace cordon::paths {

// "in <relative>", "out <path>" or "unsafe: <reason>".
inline std::string Verdict(const Normal& normal) {
  if (!normal.problem.empty()) return "unsafe: " + normal.problem + (normal.relative ? "!" : "");
  return normal.relative ? "in " + *normal.relative : "out " + normal.path;
}

// A scratch directory that stands for a worker's "/".
class Tree : public testing::Test {
 protected:
  Path Host(std::string_view path) const { return top.path().native() + std::string(path); }
  void File(std::string_view path) const { test::Put(Host(path), ""); }
  void Directory(std::string_view path) const { std::filesystem::create_directories(Host(path)); }
  void Link(std::string_view path, std::string_view target) const {
    std::filesystem::create_directories(Host(path).parent_path());
    std::filesystem::create_symlink(target, Host(path));
  }
  std::string Of(std::string_view spelling, LastLink last_link = LastLink::kFollow) const {
    return Verdict(Normalize(spelling, context, last_link));
  }

  test::TempDirectory top;
  Fd top_fd = test::Must(Open(top.path(), O_PATH | O_DIRECTORY));
  DirectoryView view{top_fd.get()};
  Context context{.root = "/w/tree", .home = "/home/ann", .view = &view};
};

}  // namespace cordon::paths
