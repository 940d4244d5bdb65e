#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "cordon/base/file.h"

namespace cordon::test {

// The value of a Result. An error fails the test with its message.
template <typename T>
T Must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return detail::Unwrap(std::move(result));
}

// The message of a Result's error, or "(no error)".
template <typename T>
std::string ErrorOf(const Result<T>& result) {
  return result ? "(no error)" : result.error().message;
}

// Makes the directories above the file too.
void Put(const Path& path, std::string_view content, mode_t mode = 0644);
std::string Get(const Path& path);

class TempDirectory {
 public:
  explicit TempDirectory(const Path& parent = "/tmp");
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;
  ~TempDirectory();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace cordon::test
