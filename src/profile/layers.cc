#include "layers.h"

#include <sys/stat.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "cordon/base/sha256.h"
#include "cordon/base/untrusted.h"
#include "embedded.h"
#include "nearest.h"
#include "profile_path.h"
#include "table.h"

namespace cordon::profile {

struct Layers::File {
  Source source;
  std::string identity;  // the same under every name of one file
  std::string text;
  std::string_view packed;  // in its place, for a shipped profile
  std::vector<Path> links;
};

namespace {

constexpr std::size_t kMaxProfileBytes = std::size_t{8} << 20;
constexpr std::size_t kMaxExtendsDepth = 32;

Failure NoSuchProfile(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Embedded& embedded : EmbeddedProfiles()) names.push_back(embedded.name);
  return Fail(
      "no shipped profile is named `{0}`: the nearest is `{1}`, `cordon profile list` shows them "
      "all, and a file of that name is `./{0}`",
      name, Nearest(name, names));
}

// Takes a key that is about one file, and so is not merged, out of its document.
void RemoveMember(Document& document, std::string_view key) {
  document.value.erase(key);
  std::erase_if(document.origin.children, [&](const Origin& origin) { return origin.key == key; });
}

// The record has no files to look at, so each rule carries its place with it.
void StampRules(Document& layer) {
  const auto rules = layer.value.find("rule");
  if (rules == layer.value.end() || !rules->is_array()) return;
  const Origin& origins = layer.origin.OfMember("rule");
  for (std::size_t i = 0; i < rules->size(); ++i) {
    Json& rule = (*rules)[i];
    if (!rule.is_object()) continue;
    rule["source"] = origins.OfItem(i).Place();
    if (!rule.contains("id")) rule["id"] = fmt::format("{}#{}", origins.file, i + 1);
  }
}

}  // namespace

Result<Layers::File> Layers::Find(std::string_view name, const Path& directory) const {
  if (!IsProfilePath(name)) {
    const auto all = EmbeddedProfiles();
    const auto found = std::ranges::find(all, name, &Embedded::name);
    if (found == all.end()) return NoSuchProfile(name);
    const std::string path = std::string(kShippedPrefix).append(name);
    return File{.source = {.path = path, .sha256 = std::string(found->sha256)},
                .identity = path,
                .packed = found->document};
  }
  const bool in_home = name.starts_with("~/");
  if (in_home && home_.empty()) return Fail("cannot find {}, since HOME is not set", name);
  const Path path = in_home ? Path(home_ + std::string(name.substr(1))) : directory / name;
  if (auto other = overlay_ ? CORDON_TRY(overlay_(path)) : std::nullopt) {
    return File{.source = {.path = other->path, .sha256 = Sha256Hex(other->text)},
                .identity = other->path,
                .text = std::move(other->text)};
  }
  const Fd fd = CORDON_TRY(Open(path, O_RDONLY));
  struct stat status{};
  if (::fstat(fd.get(), &status) != 0) return FailErrno("cannot examine {}", path);
  Result<std::string> text = ReadAll(fd.get(), kMaxProfileBytes);
  if (!text) return Fail("{}: {}", path, text.error().message);
  // A pipe, as from the shell's <(...), has no canonical path.
  std::error_code error;
  const Path canonical = std::filesystem::canonical(path, error);
  std::error_code unplaced;
  return File{.source = {.path = error ? path : canonical,
                         .owner = status.st_uid,
                         .sha256 = Sha256Hex(*text)},
              .identity = fmt::format("{}:{}", status.st_dev, status.st_ino),
              .text = std::move(*text),
              .links = LinksOnTheWay(std::filesystem::absolute(path, unplaced))};
}

Status Layers::Add(std::string_view name, const Path& directory, std::string_view context) {
  Result<File> file = Find(name, directory);
  if (!file) return Fail("{}{}", context, file.error().message);
  links_.insert(links_.end(), file->links.begin(), file->links.end());
  if (finished_.contains(file->identity)) return {};

  const auto again = std::ranges::find(in_progress_, file->identity, &File::identity);
  if (again != in_progress_.end()) {
    std::string cycle;
    for (auto step = again; step != in_progress_.end(); ++step) {
      cycle += (*step)->source.path + " -> ";
    }
    return Fail("{}`extends` makes a cycle: {}{}", context, cycle, file->source.path);
  }
  if (in_progress_.size() == kMaxExtendsDepth) {
    return Fail("{}`extends` goes more than {} profiles deep", context, kMaxExtendsDepth);
  }

  const std::string_view file_name = file_names_.emplace_back(file->source.path);
  Document layer = file->packed.empty() ? CORDON_TRY(ParseToml(file->text, file_name))
                                        : Unpack(file->packed, file_name);
  in_progress_.push_back(&*file);
  const Status extended = AddAncestors(layer, Path(file->source.path).parent_path());
  in_progress_.pop_back();
  CORDON_TRY(extended);
  CORDON_TRY(Add(std::move(layer)));
  finished_.insert(std::move(file->identity));
  sources_.push_back(std::move(file->source));
  return {};
}

Status Layers::AddAncestors(Document& layer, const Path& directory) {
  const auto extends = layer.value.find("extends");
  if (extends == layer.value.end()) return {};
  Reading reading;
  const Value names(*extends, layer.origin.OfMember("extends"), "extends", reading);
  for (const Value& item : names.OneOrMore()) {
    const std::string name = item.Text();
    if (reading.error) return Failure(*reading.error);
    CORDON_TRY(Add(name, directory, item.Place() + ": "));
  }
  RemoveMember(layer, "extends");
  return {};
}

Status Layers::Add(Document layer) {
  RemoveMember(layer, "description");
  StampRules(layer);
  CORDON_TRY(DropDisabledRules(layer));
  return Merge(merged_, std::move(layer));
}

Status Layers::DropDisabledRules(Document& layer) {
  if (!Member(layer.value, "policy").contains("disable")) return {};
  Reading reading;
  const Value ids(layer.value["policy"]["disable"],
                  layer.origin.OfMember("policy").OfMember("disable"), "policy.disable", reading);
  // The defaults have rules, so the list is there.
  Json& rules = merged_.value["rule"];
  auto& origins = std::ranges::find(merged_.origin.children, "rule", &Origin::key)->children;
  for (const Value& item : ids.Items()) {
    const std::string id = item.Text();
    std::vector<std::string_view> inherited;
    for (const Json& rule : rules) inherited.push_back(StringMember(rule, "id"));
    const auto index = std::ranges::find(inherited, id) - inherited.begin();
    if (index != std::ssize(inherited)) {
      rules.erase(rules.begin() + index);
      origins.erase(origins.begin() + index);
    } else if (!disabled_.contains(id)) {
      item.Reject(fmt::format(R"(names "{}", which is no inherited [[rule]]; the nearest is "{}")",
                              id, Nearest(id, inherited)));
    }
    disabled_.insert(id);
  }
  if (reading.error) return Failure(*reading.error);
  return {};
}

}  // namespace cordon::profile
