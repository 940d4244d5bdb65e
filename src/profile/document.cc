#include "document.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "cordon/base/names.h"
#include "cordon/base/pack.h"

namespace cordon::profile {

void Fields(auto& io, Is<Origin> auto& v) {
  io(v.line, v.key, v.children);
}

namespace {

// Lists that make one choice together, such as a command's words, and so do not add up.
constexpr auto kReplacedLists = Names("worktree.writable", "ask.notify");
// Lists whose first match counts, so that a later layer's entries go in front.
constexpr auto kPrependedLists = Names("price", "harness.hook.events");

bool IsListed(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

Origin OriginWithoutLines(const Json& value, std::string_view file) {
  Origin origin{.file = file};
  if (!value.is_structured()) return origin;
  for (const auto& [key, child] : value.items()) {
    origin.children.push_back(OriginWithoutLines(child, file));
    if (value.is_object()) origin.children.back().key = key;
  }
  return origin;
}

void NameFile(Origin& origin, std::string_view file) {
  origin.file = file;
  for (Origin& child : origin.children) NameFile(child, file);
}

template <typename Item>
void Splice(std::vector<Item>& into, std::vector<Item>& from, bool in_front) {
  into.insert(in_front ? into.begin() : into.end(), std::make_move_iterator(from.begin()),
              std::make_move_iterator(from.end()));
}

Status MergeValue(Json& base, Origin& base_origin, Json& layer, Origin& layer_origin,
                  const std::string& name);

Status MergeTables(Json& base, Origin& base_origin, Json& layer, Origin& layer_origin,
                   const std::string& name) {
  for (Origin& member : layer_origin.children) {
    Json& value = layer[member.key];
    if (!base.contains(member.key)) {
      base[member.key] = std::move(value);
      base_origin.children.push_back(std::move(member));
      continue;
    }
    Origin& earlier = *std::ranges::find(base_origin.children, member.key, &Origin::key);
    CORDON_TRY(MergeValue(base[member.key], earlier, value, member,
                          name.empty() ? member.key : name + "." + member.key));
  }
  base_origin.file = layer_origin.file;
  base_origin.line = layer_origin.line;
  return {};
}

Status MergeValue(Json& base, Origin& base_origin, Json& layer, Origin& layer_origin,
                  const std::string& name) {
  if (base.is_primitive() || IsListed(kReplacedLists, name)) {
    base = std::move(layer);
    base_origin = std::move(layer_origin);
    return {};
  }
  // Replacing here would let a slip of the pen discard inherited protections.
  if (base.type() != layer.type()) {
    const bool of_tables = base.is_array() && layer.is_object();
    if (of_tables) return Fail("{0}: write [[{1}]], not [{1}]", layer_origin.Place(), name);
    return Fail("{}: `{}` must be {}", layer_origin.Place(), name,
                base.is_array() ? "a list, in square brackets" : "a table");
  }
  if (base.is_object()) return MergeTables(base, base_origin, layer, layer_origin, name);
  const bool in_front = IsListed(kPrependedLists, name);
  Splice(base.get_ref<Json::array_t&>(), layer.get_ref<Json::array_t&>(), in_front);
  Splice(base_origin.children, layer_origin.children, in_front);
  return {};
}

}  // namespace

const Origin& Origin::OfMember(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Origin::key);
  return found == children.end() ? *this : *found;
}

const Origin& Origin::OfItem(std::size_t index) const {
  return index < children.size() ? children[index] : *this;
}

std::string Origin::Place() const {
  return line == 0 ? std::string(file) : fmt::format("{}:{}", file, line);
}

Document DocumentOf(Json value, std::string_view file) {
  Origin origin = OriginWithoutLines(value, file);
  return {.value = std::move(value), .origin = std::move(origin)};
}

std::string Pack(const Document& document) {
  Packer packer;
  packer(Dump(document.value), document.origin);
  return packer.bytes();
}

Document Unpack(std::string_view packed, std::string_view file) {
  Document document;
  std::string_view value;
  Unpacker unpacker(packed);
  unpacker(value, document.origin);
  document.value = ParseJson(value).value();
  NameFile(document.origin, file);
  return document;
}

Status Merge(Document& base, Document layer) {
  return MergeValue(base.value, base.origin, layer.value, layer.origin, "");
}

}  // namespace cordon::profile
