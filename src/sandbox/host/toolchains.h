#pragma once

#include <set>
#include <string>
#include <string_view>

#include "cordon/base/environment.h"
#include "host/visibility.h"

namespace cordon::sandbox::host {

// Shows programs wherever they are installed, with what they need and without what lies beside it.
class Toolchains {
 public:
  // `environment` is the worker's.
  Toolchains(Visibility& visibility, const Environment& environment)
      : visibility_(visibility), environment_(environment) {}

  void ShowSearchPath();
  // The program that `name` runs from `cwd`, and its interpreter. One that does not exist is left
  // for the launcher to report.
  Status ShowCommand(const std::string& name, const Path& cwd);

 private:
  void ShowProgramDirectory(const Resolved& directory);
  void ExamineDistribution(const Path& directory);
  void ExamineProgram(const Path& directory, const DirectoryEntry& entry);
  void ShowProgram(const Resolved& program);
  void ShowSurroundings(const Path& directory);
  void ShowInstallation(const Path& root);
  void ShowPart(const Path& root, std::string_view name);
  void ShowParts(const Path& root, std::string_view parts, std::string_view managed);
  void WithholdSecrets(const Path& root);
  void ShowCompanions(std::string_view program);
  void CopyMiseVersions();

  Visibility& visibility_;
  const Environment& environment_;
  std::set<std::string> seen_directories_;
  std::set<std::string> seen_installations_;
};

}  // namespace cordon::sandbox::host
