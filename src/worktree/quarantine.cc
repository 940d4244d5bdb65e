#include "quarantine.h"

#include <endian.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "config.h"
#include "cordon/base/number.h"
#include "cordon/base/text.h"

namespace cordon::worktree {
namespace {

std::string QuarantineConfig(const Checkout& checkout) {
  std::vector<Setting> settings = {
      {"core", "", "repositoryformatversion", "1"},
      {"core", "", "splitindex", "false"},
      {"core", "", "untrackedcache", "false"},
      {"extensions", "", "objectformat", checkout.id_size == 32 ? "sha256" : "sha1"}};
  if (checkout.partial_clone) settings.push_back({"extensions", "", "partialclone", "origin"});
  return FormatConfig(settings);
}

// A partial clone lacks objects that its remote has promised.
const char* MissingObjects(const Checkout& checkout) {
  return checkout.partial_clone ? "--missing=allow-promisor" : "--missing=error";
}

// Every process of the worker is dead, so a link is as good as a copy, and costs the same at any
// size.
Status LinkObjectFile(Tree& view, const std::string& path, const Path& to) {
  const auto file = view.OpenFile(path);  // which makes it readable, if it was not
  if (!file) return {};
  CORDON_TRY(MakeDirectories(to.parent_path()));
  if (::link((view.path() / path).c_str(), to.c_str()) != 0) return FailErrno("cannot link {}", to);
  return {};
}

}  // namespace

Result<Quarantine> Quarantine::Make(const Manifest& manifest, std::size_t number,
                                    const Store& store, const Environment& environment) {
  const Checkout& checkout = manifest.checkouts[number];
  const Path directory = store.quarantine(number);
  CORDON_TRY(RemoveTree(directory));
  CORDON_TRY(MakeDirectories(directory / "refs"));
  CORDON_TRY(WriteFile(directory / "HEAD", "ref: refs/heads/none\n"));
  CORDON_TRY(WriteFile(directory / "config", QuarantineConfig(checkout)));
  for (const char* objects : {"objects", "staged"}) {
    CORDON_TRY(MakeDirectories(directory / objects / "info"));
    CORDON_TRY(WriteFile(directory / objects / "info/alternates",
                         checkout.object_directories.front().native() + '\n'));
  }
  if (const auto shallow = CORDON_TRY(Tree::At(checkout.common_directory)).OpenFile("shallow")) {
    CORDON_TRY(CopyFile(shallow->get(), directory / "shallow"));
  }
  return Quarantine(directory, Git::Sealed(directory, environment, manifest.untrusted), checkout);
}

Git Quarantine::StagedGit() const {
  return git_.With("GIT_OBJECT_DIRECTORY", directory_ / "staged");
}

Status Quarantine::Stage(Tree& view) const {
  for (const std::string& path : CORDON_TRY(view.FilesBelow("objects"))) {
    const std::string parent = Inside("objects", ParentOf(path));
    const std::string name = NameOf(path);
    const Path staged = directory_ / "staged" / parent / name;
    if (parent.size() == 2 && IsObjectId(parent + name)) {
      CORDON_TRY(LinkObjectFile(view, path, staged));
    } else if (parent == "pack" && name.ends_with(".pack")) {
      // Git finds nothing in a pack without an index, and a bad pack gets none.
      CORDON_TRY(LinkObjectFile(view, path, staged));
      if (!StagedGit().Run({"index-pack", staged})) ::unlink(staged.c_str());
    }
  }
  return {};
}

Status Quarantine::Import(const ObjectIds& wanted, const ObjectIds& known) const {
  CORDON_TRY(RemoveTree(directory_ / "objects/pack"));
  const std::string revisions = RevisionLines(wanted, known);
  const Fd pack = CORDON_TRY(Open(directory_ / "incoming", O_RDWR | O_CREAT | O_TRUNC, 0600));
  CORDON_TRY(StagedGit().Run({"pack-objects", "--quiet", "--revs", "--local", "--stdout",
                              "--window=0", MissingObjects(*checkout_)},
                             {.input = revisions, .output_fd = pack.get()}));
  ::lseek(pack.get(), 0, SEEK_SET);
  CORDON_TRY(git_.Run({"index-pack", "--stdin", "--fsck-objects"}, {.input_fd = pack.get()}));
  CORDON_TRY(git_.Run({"rev-list", "--objects", "--quiet", MissingObjects(*checkout_), "--stdin"},
                      {.input = revisions}));
  return {};
}

Status Quarantine::Deliver(const Git& destination) const {
  const Fd pack = CORDON_TRY(Open(directory_ / "incoming", O_RDONLY));
  // As in a fetch, a few objects go in loose, so that many small runs do not leave many packs.
  constexpr std::uint32_t kMostLoose = 100;
  constexpr off_t kCountOffset = 8;
  std::uint32_t count = 0;
  if (::pread(pack.get(), &count, sizeof count, kCountOffset) < 0) return FailErrno("cannot read");
  if (count == 0) return {};
  const std::vector<std::string> command = be32toh(count) < kMostLoose
                                               ? std::vector<std::string>{"unpack-objects", "-q"}
                                               : std::vector<std::string>{"index-pack", "--stdin"};
  CORDON_TRY(destination.Run(command, {.input_fd = pack.get()}));
  return {};
}

Result<std::map<std::string, std::string>> Quarantine::CommitsOf(const ObjectIds& ids) const {
  std::string input;
  for (const std::string& id : ids) input += fmt::format("{0}^{{commit}} {0}\n", id);
  const std::string output = CORDON_TRY(
      git_.Run({"cat-file", "--buffer", "--batch-check=%(objectname) %(rest)"}, {.input = input}));
  std::map<std::string, std::string> commits;
  for (const std::string_view line : RecordsOf(output, '\n')) {
    const std::vector<std::string_view> words = Split(line, ' ');
    if (IsObjectId(words.front())) commits.emplace(words.back(), words.front());
  }
  return commits;
}

bool Quarantine::AreAllNew(const ObjectIds& tips, const ObjectIds& known) const {
  constexpr std::size_t kMany = 1000;
  const auto listed = StagedGit().Run({"rev-list", fmt::format("--max-count={}", kMany), "--stdin"},
                                      {.input = RevisionLines(tips, known)});
  if (!listed) return false;
  ObjectIds commits = known;
  for (const std::string_view id : RecordsOf(*listed, '\n')) commits.emplace(id);
  const auto present = CommitsOf(commits);
  return commits.size() < kMany && present && std::ranges::equal(std::views::keys(*present), known);
}

Result<ObjectIds> Quarantine::ClaimedCommits(const ObjectIds& ids) const {
  ObjectIds claimed;
  if (ids.empty()) return claimed;
  const std::string output = CORDON_TRY(StagedGit().Run(
      {"cat-file", "--batch-check=%(objectname) %(objecttype)"}, {.input = RevisionLines(ids)}));
  for (const std::string_view line : RecordsOf(output, '\n')) {
    if (line.ends_with(" commit")) claimed.emplace(line.substr(0, line.find(' ')));
  }
  return claimed;
}

Result<Edits> Quarantine::Compare(std::string_view lines) const {
  Edits edits;
  if (lines.empty()) return edits;
  const std::string output =
      CORDON_TRY(git_.Run({"diff-tree", "--stdin", "--root", "-r", "-c", "--raw", "-z",
                           "--no-abbrev", "--no-renames", "--ignore-submodules=none"},
                          {.input = lines}));
  const std::vector<std::string_view> records = RecordsOf(output, '\0');
  std::string commit;
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (!records[i].starts_with(':')) {
      commit = records[i];
      continue;
    }
    // The modes and then the ids, each with the result's last, then a status, then the path.
    const std::vector<std::string_view> words = Split(records[i], ' ');
    if (words.size() < 5 || ++i == records.size()) return Fail("git diff-tree was cut short");
    const Version version{ModeOf(words[(words.size() / 2) - 1]), std::string(words.end()[-2])};
    edits.push_back({std::string(records[i]), version, commit});
  }
  return edits;
}

Result<TreeListing> Quarantine::ListFiles(const std::string& commit) const {
  TreeListing files;
  if (commit.empty()) return files;
  const std::string output = CORDON_TRY(git_.Run({"ls-tree", "-r", "-z", "--full-tree", commit}));
  for (const std::string_view record : RecordsOf(output, '\0')) {
    // "<mode> <type> <id>\t<path>"
    const std::size_t tab = record.find('\t');
    const std::size_t id = record.rfind(' ', tab) + 1;
    files.emplace_hint(files.end(), record.substr(tab + 1),
                       Version{ModeOf(record), std::string(record.substr(id, tab - id))});
  }
  return files;
}

Result<std::map<std::string, std::string>> Quarantine::ReadBlobs(const ObjectIds& ids) const {
  std::map<std::string, std::string> blobs;
  if (ids.empty()) return blobs;
  const std::string output =
      CORDON_TRY(git_.Run({"cat-file", "--batch=%(objectsize)"}, {.input = RevisionLines(ids)}));
  std::string_view rest = output;
  for (const std::string& id : ids) {
    const std::string_view header = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), header.size() + 1));
    if (header.ends_with("missing")) continue;
    const std::string& blob = blobs[id] = rest.substr(0, NumberAtStart<std::size_t>(header));
    rest.remove_prefix(std::min(rest.size(), blob.size() + 1));
  }
  return blobs;
}

Result<std::string> Quarantine::WholeIndex(const std::string& text,
                                           const Path& git_directory) const {
  if (!CORDON_TRY(ParseIndex(text, checkout_->id_size)).partial) return text;
  Tree source = CORDON_TRY(Tree::At(git_directory, Tree::Modes::kOverride));
  for (const auto& [name, type] : CORDON_TRY(source.List(""))) {
    if (!name.starts_with("sharedindex.") || type != FileType::kRegular) continue;
    ::unlink((directory_ / name).c_str());
    if (::symlink((git_directory / name).c_str(), (directory_ / name).c_str()) != 0) {
      return FailErrno("cannot link {}", name);
    }
  }
  CORDON_TRY(WriteFile(directory_ / "index", text));
  CORDON_TRY(StagedGit().Run({"update-index", "--no-split-index", "--force-write-index"}));
  return ReadFile(directory_ / "index", kMaxIndexSize);
}

std::string RevisionLines(const ObjectIds& wanted, const ObjectIds& known) {
  std::string lines;
  for (const std::string& id : wanted) lines.append(id).append("\n");
  for (const std::string& id : known) lines.append("^").append(id).append("\n");
  return lines;
}

}  // namespace cordon::worktree
