#include "turn.h"

#include <algorithm>

#include "cordon/journal/reader.h"
#include "fields.h"
#include "line.h"

namespace cordon::journal {
namespace {

// A part is JSON text, or a link [previous, item]: the list `previous`, or null for the empty list,
// with the part `item` appended.
class Parts {
 public:
  void Add(const Json& request) {
    std::uint64_t number = CountOf(request, "first_part");
    for (const Json& part : ListOf(request, "parts")) parts_[number++] = part;
  }

  Result<Json> Value(const Json& number) {
    if (!At(number).is_array()) return Text(number);
    Json::array_t items;
    for (const Json* at = &number; !at->is_null();) {
      const Json& link = At(*at);
      // Links only point backwards, which rules out a loop.
      if (!link.is_array() || link.size() != 2 || link[0] >= *at) return Fail("a broken list");
      items.push_back(CORDON_TRY(Text(link[1])));
      at = &link[0];
    }
    std::ranges::reverse(items);
    return Json(std::move(items));
  }

 private:
  const Json& At(const Json& number) const {
    static const Json kMissing;
    if (!number.is_number_unsigned()) return kMissing;
    const auto found = parts_.find(number.get<std::uint64_t>());
    return found == parts_.end() ? kMissing : found->second;
  }

  Result<Json> Text(const Json& number) {
    const auto* text = At(number).get_ptr<const std::string*>();
    if (text == nullptr) return Fail("a missing part");
    size_ += text->size();
    if (size_ > kMaxLineSize) return Fail("more text than any request");
    return ParseJson(*text);
  }

  std::map<std::uint64_t, Json> parts_;
  std::size_t size_ = 0;
};

}  // namespace

Result<Json> RebuildRequest(const Path& journal, const Json& model_turn) {
  const Json& fields = Member(Member(model_turn, "request"), "fields");
  if (!fields.is_object()) return Json();
  const Seq seq = CountOf(model_turn, "seq");

  Parts parts;
  Reader reader = CORDON_TRY(Reader::Open(journal));
  while (const auto line = CORDON_TRY(reader.NextLine())) {
    const std::optional<Header> header = ParseHeader(*line);
    if (!header || header->type != "model_turn") continue;
    if (header->seq > seq) break;
    parts.Add(Member(CORDON_TRY(reader.Parse(*line)), "request"));
  }
  Json request = Json::object();
  for (const auto& [name, number] : fields.items()) {
    Result<Json> value = parts.Value(number);
    if (!value) return Fail("the request of record {} has {}", seq, value.error().message);
    request[name] = std::move(*value);
  }
  return request;
}

}  // namespace cordon::journal
