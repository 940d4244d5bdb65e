#include "config_filter.h"

#include <algorithm>

namespace cordon::worktree {
namespace {

// Each list holds shapes of keys between spaces. "section." stands for all of a section.
constexpr std::string_view kPreferences =
    " user.name user.email author. committer. init.defaultbranch core.autocrlf core.eol"
    " core.safecrlf core.whitespace core.quotepath core.abbrev core.commentchar"
    " core.checkroundtripencoding i18n. filter. merge.ff merge.log merge.conflictstyle"
    " merge.renormalize merge.*.name merge.*.driver merge.*.recursive diff.algorithm diff.renames"
    " diff.ignoresubmodules diff.*.xfuncname diff.*.binary pull. rebase. rerere. push.default"
    " push.autosetupremote fetch.prune commit.cleanup status. submodule.recurse"
    " branch.autosetupmerge branch.autosetuprebase lfs.fetchinclude lfs.fetchexclude ";

constexpr std::string_view kInertStructure =
    " core.repositoryformatversion core.filemode core.symlinks core.ignorecase"
    " core.precomposeunicode core.sparsecheckout core.sparsecheckoutcone extensions.objectformat"
    " remote.*.fetch remote.*.tagopt branch.*.merge branch.*.rebase submodule.active"
    " submodule.*.active submodule.*.branch submodule.*.ignore lfs.repositoryformatversion ";

constexpr std::string_view kLocations =
    " remote.*.url remote.*.pushurl submodule.*.url branch.*.remote branch.*.pushremote"
    " remote.pushdefault lfs.url ";

constexpr std::string_view kOtherStructure =
    " core.hookspath core.excludesfile core.attributesfile core.trustctime core.checkstat"
    " extensions.partialclone remote.*.push remote.*.promisor remote.*.partialclonefilter"
    " branch.*.description submodule.*.update blame.ignorerevsfile ";

constexpr std::string_view kOtherInert =
    " core.bare core.logallrefupdates user.name user.email commit.gpgsign advice. gc.auto ";

bool IsListed(std::string_view list, const Setting& setting) {
  return list.find(' ' + setting.Shape() + ' ') != std::string_view::npos ||
         list.find(' ' + setting.section + ". ") != std::string_view::npos;
}

// A token can be the password, the user name or part of the query. An ssh user name is no secret.
std::string WithoutCredentials(const std::string& url) {
  const std::size_t scheme = url.find("://");
  if (scheme == std::string::npos) return url;
  const std::size_t start = scheme + 3;
  const std::size_t at = url.substr(0, url.find('/', start)).rfind('@');
  std::string user;
  std::size_t host = start;
  if (at != std::string::npos && at >= start) {
    host = at + 1;
    if (url.substr(0, scheme).find("ssh") != std::string::npos) {
      user = url.substr(start, url.find_first_of(":@", start) - start) + '@';
    }
  }
  return url.substr(0, start) + user + url.substr(host, url.find('?', host) - host);
}

// "helper::address" and unknown schemes name a program to run.
bool IsInertLocation(const std::string& url) {
  if (url.starts_with('-') || url.find("::") != std::string::npos) return false;
  const std::size_t end = url.find("://");
  const std::string scheme = url.substr(0, end);
  return end == std::string::npos || scheme == "https" || scheme == "http" || scheme == "ssh" ||
         scheme == "git" || scheme == "file";
}

}  // namespace

std::vector<Setting> UserSettingsForWorker(const Config& user) {
  std::vector<Setting> kept;
  for (const Setting& setting : user.settings) {
    if (IsListed(kPreferences, setting)) kept.push_back(setting);
  }
  return kept;
}

std::vector<Setting> RepositorySettingsForWorker(const Config& local) {
  std::vector<Setting> kept;
  for (const Setting& setting : local.settings) {
    if (IsListed(kLocations, setting)) {
      kept.emplace_back(setting).value = WithoutCredentials(setting.value);
    } else if (IsListed(kInertStructure, setting) || IsListed(kPreferences, setting) ||
               IsListed(kOtherStructure, setting)) {
      kept.push_back(setting);
    }
  }
  return kept;
}

bool IsInertConfig(std::string_view text) {
  const auto settings = ParseConfig(text);
  return settings && std::ranges::all_of(*settings, [](const Setting& setting) {
           return IsListed(kInertStructure, setting) || IsListed(kOtherInert, setting) ||
                  (IsListed(kLocations, setting) && IsInertLocation(setting.value));
         });
}

}  // namespace cordon::worktree
