#include "cordon/base/environment.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cordon/base/text.h"

namespace cordon {

Environment CurrentEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::string_view Lookup(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string_view() : found->second;
}

std::vector<std::string> Assignments(const Environment& environment) {
  std::vector<std::string> assignments;
  assignments.reserve(environment.size());
  for (const auto& [name, value] : environment) {
    assignments.push_back(fmt::format("{}={}", name, value));
  }
  return assignments;
}

std::optional<Path> FindOnPath(std::string_view program, const Environment& environment) {
  std::string_view search = Lookup(environment, "PATH");
  if (search.empty()) search = "/usr/local/bin:/usr/bin:/bin";
  for (const std::string_view directory : Split(search, ':')) {
    if (!directory.starts_with('/')) continue;
    Path candidate = Path(directory) / program;
    struct stat info{};
    if (::stat(candidate.c_str(), &info) == 0 && S_ISREG(info.st_mode) &&
        ::access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace cordon
