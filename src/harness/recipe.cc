#include "recipe.h"

#include <fmt/format.h>

#include "cordon/base/text.h"
#include "placeholders.h"

namespace cordon::harness {
namespace {

using profile::FileFormat;

void MergeContent(Json& base, Json addition) {
  if (base.is_object() && addition.is_object()) {
    for (const auto& member : addition.items()) {
      MergeContent(base[member.key()], std::move(member.value()));
    }
  } else if (base.is_array() && addition.is_array()) {
    base.insert(base.end(), addition.begin(), addition.end());
  } else {
    base = std::move(addition);
  }
}

// TOML spells its scalars as JSON does, but that DEL has to be escaped.
std::string TomlScalar(const Json& value) {
  std::string text;
  for (const char byte : Dump(value)) text += byte == '\x7f' ? "\\u007f" : std::string(1, byte);
  return text;
}

std::string InlineToml(const Json& value);

std::vector<std::string> TomlEntries(const Json& value) {
  std::vector<std::string> entries;
  for (const auto& member : value.items()) {
    const std::string key = value.is_object() ? TomlScalar(member.key()) + " = " : "";
    entries.push_back(key + InlineToml(member.value()));
  }
  return entries;
}

std::string InlineToml(const Json& value) {
  if (value.is_primitive()) return TomlScalar(value);
  const std::string entries = Join(TomlEntries(value), ", ");
  return value.is_object() ? fmt::format("{{{}}}", entries) : fmt::format("[{}]", entries);
}

std::string Render(const profile::HarnessFile& file) {
  if (file.format == FileFormat::kJson) return Dump(file.content, 2) + '\n';
  if (file.format == FileFormat::kToml) return Join(TomlEntries(file.content), "\n") + '\n';
  return file.content.is_string() ? file.content.get<std::string>() : Dump(file.content);
}

}  // namespace

Path InHome(std::string_view path, const Path& home) {
  return (path.starts_with("~/") ? home / path.substr(2) : Path(path)).lexically_normal();
}

Status RecipeMixer::Add(const profile::Recipe& recipe, const Json& values) {
  for (const std::string& argument : recipe.arguments) {
    launch_.argv.push_back(CORDON_TRY(FillText(argument, values)));
  }
  for (const auto& [name, value] : recipe.env) {
    launch_.environment[name] = CORDON_TRY(FillText(value, values));
  }
  for (const auto& [name, file] : recipe.files) {
    const Path path = InHome(CORDON_TRY(FillText(name, values)), home_);
    if (!path.is_absolute()) return Fail("the harness's file {} must start with / or ~/", path);
    profile::HarnessFile& mixed = files_[path];
    mixed.format = file.format;
    mixed.writable = file.writable;
    MergeContent(mixed.content, CORDON_TRY(FillDocument(file.content, values)));
  }
  return {};
}

Launch RecipeMixer::Finish() && {
  for (const auto& [path, file] : files_) {
    launch_.files.push_back({.path = path, .content = Render(file), .writable = file.writable});
  }
  return std::move(launch_);
}

}  // namespace cordon::harness
