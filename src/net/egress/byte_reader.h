#pragma once

#include <cstddef>
#include <string_view>

namespace cordon::net {

// Reads big-endian fields of untrusted bytes. Past the end it yields nothing and stays failed, so a
// parser checks once, after its reads.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view Take(std::size_t count) {
    ok_ = ok_ && count <= rest_.size();
    const std::string_view taken = ok_ ? rest_.substr(0, count) : std::string_view();
    rest_.remove_prefix(ok_ ? count : rest_.size());
    return taken;
  }

  std::size_t Number(std::size_t width) {
    std::size_t number = 0;
    for (const char byte : Take(width)) number = (number << 8) | static_cast<unsigned char>(byte);
    return number;
  }

  // A field that is preceded by its length.
  std::string_view Sized(std::size_t width) { return Take(Number(width)); }

  std::string_view rest() const { return rest_; }
  bool ok() const { return ok_; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace cordon::net
