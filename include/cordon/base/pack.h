#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "cordon/base/file.h"

// Plain values as bytes, to be read on the machine that wrote them. Numbers take eight bytes, and
// strings and lists follow their lengths. A struct lists its members once, for both directions, in
// a function of its own namespace:
//
//   void Fields(auto& io, Is<Point> auto& point) { io(point.x, point.y); }
//
// One that has no such function, and can be copied byte for byte, is.
namespace cordon {

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

class Packer {
 public:
  explicit Packer(std::string_view prefix = {}) : bytes_(prefix) {}

  void operator()(const auto&... values) { (Put(values), ...); }
  const std::string& bytes() const { return bytes_; }

 private:
  void Put(const std::string& text) {
    Put(text.size());
    bytes_ += text;
  }
  void Put(const Path& path) { Put(path.native()); }
  template <typename K, typename V>
  void Put(const std::pair<K, V>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <typename T>
  void Put(const std::optional<T>& maybe) {
    Put(maybe.has_value());
    if (maybe) Put(*maybe);
  }
  template <typename... Kinds>
  void Put(const std::variant<Kinds...>& choice) {
    Put(choice.index());
    std::visit(*this, choice);
  }
  template <typename T>
  void Put(const T& value) {
    if constexpr (std::integral<T>) {
      PutBytes(static_cast<std::uint64_t>(value));
    } else if constexpr (requires { value.begin(); }) {
      Put(value.size());
      for (const auto& element : value) Put(element);
    } else if constexpr (requires { Fields(*this, value); }) {
      Fields(*this, value);
    } else {
      PutBytes(value);
    }
  }
  template <typename T>
  void PutBytes(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  std::string bytes_;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes, std::string_view prefix = {}) : rest_(bytes) {
    damaged_ = Take(prefix.size()) != prefix;
  }

  void operator()(auto&... values) { (Get(values), ...); }
  // Whether the bytes held what was read, and nothing more.
  bool whole() const { return !damaged_ && rest_.empty(); }

 private:
  std::string_view Take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    if (taken.size() < size) damaged_ = true;
    return taken;
  }
  std::uint64_t Number() {
    std::uint64_t number = 0;
    GetBytes(number);
    return number;
  }

  void Get(std::string& text) { text = Take(Number()); }
  void Get(std::string_view& borrowed) { borrowed = Take(Number()); }
  void Get(Path& path) { path = Take(Number()); }
  template <typename T>
  void Get(std::vector<T>& list) {
    for (auto count = Number(); count > 0 && !damaged_; --count) Get(list.emplace_back());
  }
  template <typename V, typename Less>
  void Get(std::map<std::string, V, Less>& map) {
    for (auto count = Number(); count > 0 && !damaged_; --count) {
      Get(map.emplace_hint(map.end(), Take(Number()), V())->second);
    }
  }
  template <typename T>
  void Get(std::optional<T>& maybe) {
    if (Number() != 0) Get(maybe.emplace());
  }
  template <typename... Kinds>
  void Get(std::variant<Kinds...>& choice) {
    std::uint64_t index = Number();
    if (index >= sizeof...(Kinds)) damaged_ = true;
    ((index-- == 0 ? Get(choice.template emplace<Kinds>()) : void()), ...);
  }
  template <typename T>
  void Get(T& value) {
    if constexpr (std::integral<T>) {
      value = static_cast<T>(Number());
    } else if constexpr (requires { Fields(*this, value); }) {
      Fields(*this, value);
    } else {
      GetBytes(value);
    }
  }
  template <typename T>
  void GetBytes(T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    Take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  }

  std::string_view rest_;
  bool damaged_ = false;
};

}  // namespace cordon
