#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "file_tree.h"

namespace cordon::sandbox {

// A mask is a mount on a directory entry. When the host replaces that entry, as an editor does when
// it saves, the kernel drops the mount and the new file shows.
class MaskWatch {
 public:
  // Call inside the finished tree, with SIGIO blocked.
  static Result<MaskWatch> Begin(const Layout& layout, const FileTree& tree);

  // Readable when there is something to check. Negative when there is nothing to watch.
  int fd() const { return events_.get(); }

  const char* mechanism() const { return signalling_.empty() ? "inotify" : "dnotify"; }

  // A path that is no longer masked.
  std::optional<Path> Check() const;

 private:
  Status AskForSignals(const std::set<Path>& directories);
  std::optional<Path> FindLifted() const;

  Fd events_;
  std::vector<Fd> signalling_;  // directories, where inotify was not to be had
  dev_t store_ = 0;
  std::vector<Path> masks_;
  // Of the masks and the directories above them.
  std::set<std::string, std::less<>> names_;
};

}  // namespace cordon::sandbox
