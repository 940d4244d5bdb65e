#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cordon/base/json_text.h"

namespace cordon::journal {

// Makes a record's value, without the `unwanted` members of its top level. Most of the cost of
// reading a record is in making and freeing its members.
class RecordBuilder final : public JsonSink {
 public:
  explicit RecordBuilder(std::span<const std::string_view> unwanted) : unwanted_(unwanted) {}

  void Open(Container container) override;
  void Close(Container container, std::size_t size) override;
  void Key(std::string_view key) override;
  void Text(std::string_view text) override { Add(text); }
  // As in ParseJson, only a negative number is signed.
  void Integer(std::int64_t number) override {
    number < 0 ? Add(number) : Add(static_cast<std::uint64_t>(number));
  }
  void LargeInteger(std::uint64_t number) override { Add(number); }
  void Real(double number) override { Add(number); }
  void Truth(bool truth) override { Add(truth); }
  void Null() override { Add(nullptr); }

  Json Release() { return std::move(record_); }

 private:
  // Where it was put; null within an unwanted member.
  template <typename T>
  Json* Add(T value) {
    if (slot_ == nullptr) return nullptr;
    const bool in_list = !open_.empty() && open_.back()->is_array();
    return in_list ? &open_.back()->emplace_back(value) : &(*slot_ = Json(value));
  }

  std::span<const std::string_view> unwanted_;
  Json record_;
  std::vector<Json*> open_;
  // For the value of the latest key. Null while that is unwanted.
  Json* slot_ = &record_;
};

}  // namespace cordon::journal
