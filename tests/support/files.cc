#include "support/files.h"

#include <cstdlib>

namespace cordon::test {

void Put(const Path& path, std::string_view content, mode_t mode) {
  Must(MakeDirectories(path.parent_path(), 0755));
  Must(WriteFile(path, content, mode));
}

std::string Get(const Path& path) {
  return Must(ReadFile(path, std::size_t{1} << 30));
}

TempDirectory::TempDirectory(const Path& parent) {
  std::string name = parent / "cordon-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = std::filesystem::canonical(name);
}

TempDirectory::~TempDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace cordon::test
