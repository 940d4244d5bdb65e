#include "cordon/base/pack.h"

#include <gtest/gtest.h>

namespace cordon::test {

struct Parcel {
  std::vector<std::variant<int, std::string>> items;
  std::map<std::string, std::optional<Path>> places;

  bool operator==(const Parcel&) const = default;
};

void Fields(auto& io, Is<Parcel> auto& parcel) {
  io(parcel.items, parcel.places);
}

namespace {

TEST(Pack, AValueComesBackWholeAndNoPartOfItPassesForOne) {
  const Parcel sent{{-1, std::string("a\0b", 3)}, {{"home", "/h\xff"}, {"none", std::nullopt}}};
  Packer packer("format 1");
  packer(sent);
  const std::string_view bytes = packer.bytes();
  for (std::size_t size = 0; size <= bytes.size(); ++size) {
    Parcel received;
    Unpacker unpacker(bytes.substr(0, size), "format 1");
    unpacker(received);
    ASSERT_EQ(unpacker.whole(), size == bytes.size()) << size;
    EXPECT_TRUE(!unpacker.whole() || received == sent);
  }
}

}  // namespace
}  // namespace cordon::test
