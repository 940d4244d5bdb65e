#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/names.h"
#include "document.h"

// Typed reading of a merged document. Nothing here returns an error: the first one is kept, with
// its file and line, so that a table's reader is a plain list of its keys.
//
//   table.Read("model", harness.model);
//   table.Nested("output", [&](Table& output) { output.Require("format", harness.format); });
namespace cordon::profile {

// What reading a whole document yields besides its values.
struct Reading {
  std::string_view document = "the profile";
  std::optional<Error> error;
  std::vector<std::string> secrets;
};

class Table;
using TableReader = std::function<void(Table&)>;

// One value of a document.
class Value {
 public:
  Value(Json& json, const Origin& origin, std::string name, Reading& reading)
      : json_(&json), origin_(&origin), name_(std::move(name)), reading_(&reading) {}

  const Json& json() const { return *json_; }
  std::string Place() const { return origin_->Place(); }

  // Fails the reading with "<file>:<line>: `<name>` <complaint>".
  void Reject(std::string_view complaint) const;

  // Stores the value of `result`, or rejects with its error.
  template <typename T, typename Out>
  void Take(Result<T> result, Out& out) const {
    if (result) {
      out = std::move(*result);
    } else {
      Reject("is not valid: " + result.error().message);
    }
  }

  void To(bool& out) const;
  void To(std::string& out) const;
  void To(std::uint64_t& out) const;
  void To(int& out) const;
  void To(double& out) const;  // not negative
  void To(Duration& out) const;
  void To(Json& out) const { out = *json_; }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  void To(Enum& out) const {
    if (const auto index = Choose(NamesOf(Enum{}))) out = static_cast<Enum>(*index);
  }
  template <typename T>
  void To(std::optional<T>& out) const {
    To(out.emplace());
  }
  template <typename T>
  void To(std::vector<T>& out) const {
    out.clear();
    for (const Value& item : Items()) item.To(out.emplace_back());
  }
  template <typename T, typename Compare>
  void To(std::map<std::string, T, Compare>& out) const {
    for (const auto& [key, member] : Members()) member.To(out[key]);
  }

  // "4G", or a number of bytes.
  std::uint64_t Size() const;
  std::string Text() const;
  // Text to match things against. A slip here would fail silently, by never matching.
  std::string Pattern() const;

  // The text, which is then blanked in the resolved profile and kept out of the journal.
  std::string Secret() const;

  // Of a list; of a list or else the value alone; of a table whose keys are free.
  std::vector<Value> Items() const;
  std::vector<Value> OneOrMore() const;
  std::vector<std::pair<std::string, Value>> Members() const;

  // Any key that `read` does not ask for is an error.
  void AsTable(const TableReader& read) const;

 private:
  friend class Table;

  // Rejects unless `holds`, and returns it.
  bool Expect(bool holds, std::string_view complaint) const;
  std::optional<std::size_t> Choose(std::span<const std::string_view> names) const;
  Value MemberValue(const std::string& key, Json& member) const;

  Json* json_;
  const Origin* origin_;
  std::string name_;
  Reading* reading_;
};

// A table with fixed keys, which must outlive it.
class Table {
 public:
  // Nothing when the key is absent.
  std::optional<Value> Find(std::string_view key);

  // Takes whatever Value::To does. An absent key leaves `out` alone and returns false.
  template <typename T>
  bool Read(std::string_view key, T& out) {
    const std::optional<Value> value = Find(key);
    if (value) value->To(out);
    return value.has_value();
  }
  template <typename T>
  void Require(std::string_view key, T& out) {
    if (!Read(key, out)) Reject(fmt::format("needs `{}`", key));
  }

  // The items of the list at `key`; none when it is absent.
  std::vector<Value> Items(std::string_view key);

  // These call `read` for the table at `key`, and for each table of the list there.
  void Nested(std::string_view key, const TableReader& read);
  void Each(std::string_view key, const TableReader& read);

  // A complaint about the table as a whole. An unknown key, its likely cause, is reported first.
  void Reject(std::string complaint);

  std::string Place() const { return value_.Place(); }

 private:
  friend class Value;
  explicit Table(Value value) : value_(std::move(value)) {}

  void Finish() const;

  Value value_;
  std::vector<std::string_view> known_;
  std::string complaint_;
};

}  // namespace cordon::profile
