#include "record_builder.h"

#include <algorithm>

namespace cordon::journal {

void RecordBuilder::Open(Container container) {
  open_.push_back(
      Add(container == Container::kObject ? Json::value_t::object : Json::value_t::array));
}

void RecordBuilder::Close(Container, std::size_t) {
  open_.pop_back();
}

void RecordBuilder::Key(std::string_view key) {
  Json* const object = open_.back();
  if (object == nullptr) return;
  const bool wanted = object != &record_ || std::ranges::find(unwanted_, key) == unwanted_.end();
  auto& members = object->get_ref<Json::object_t&>();
  // Keys are mostly written in order.
  slot_ = wanted ? &members.emplace_hint(members.end(), key, nullptr)->second : nullptr;
}

}  // namespace cordon::journal
