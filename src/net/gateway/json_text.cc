#include "gateway/json_text.h"

#include <boost/json/value_stack.hpp>

#include "cordon/base/json_text.h"

namespace cordon::net {
namespace {

class NodeBuilder final : public JsonSink {
 public:
  NodeBuilder() { values_.reset(); }

  void Open(Container) override {}
  void Close(Container container, std::size_t size) override {
    container == Container::kObject ? values_.push_object(size) : values_.push_array(size);
  }
  void Key(std::string_view key) override { values_.push_key(key); }
  void Text(std::string_view text) override { values_.push_string(text); }
  void Integer(std::int64_t number) override { values_.push_int64(number); }
  void LargeInteger(std::uint64_t number) override { values_.push_uint64(number); }
  void Real(double number) override { values_.push_double(number); }
  void Truth(bool truth) override { values_.push_bool(truth); }
  void Null() override { values_.push_null(); }

  Node Release() { return values_.release(); }

 private:
  boost::json::value_stack values_;
};

void AppendReal(std::string& text, double real) {
  const std::string shortest = fmt::format("{}", real);
  text += shortest;
  if (shortest.find_first_of(".e") == std::string::npos) text += ".0";
}

}  // namespace

Result<Node> ParseNode(std::string_view text) {
  NodeBuilder builder;
  CORDON_TRY(ReadJson(text, {}, builder));
  return builder.Release();
}

void AppendSerialized(std::string& text, const Node& node, ItemPlaces* places) {
  if (const auto* content = node.if_string()) {
    AppendJsonString(text, *content);
  } else if (const auto* object = node.if_object()) {
    text += '{';
    for (const auto& member : *object) {
      if (&member != object->begin()) text += ',';
      AppendJsonString(text, member.key());
      text += ':';
      AppendSerialized(text, member.value(), places);
    }
    text += '}';
  } else if (const auto* list = node.if_array()) {
    text += '[';
    for (const Node& item : *list) {
      if (&item != list->begin()) text += ',';
      const std::size_t from = text.size();
      AppendSerialized(text, item);
      if (places != nullptr && places->list == &node) {
        places->ranges.emplace_back(from, text.size());
      }
    }
    text += ']';
  } else if (node.is_double()) {
    AppendReal(text, node.get_double());
  } else if (node.is_number()) {
    text += node.is_int64() ? std::to_string(node.get_int64()) : std::to_string(node.get_uint64());
  } else if (node.is_bool()) {
    text += node.get_bool() ? "true" : "false";
  } else {
    text += "null";
  }
}

std::string Serialize(const Node& node) {
  std::string text;
  AppendSerialized(text, node);
  return text;
}

}  // namespace cordon::net
