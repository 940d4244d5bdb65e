#include "embedded.h"

#include <algorithm>
#include <vector>

#include "cordon/base/pack.h"

asm(".pushsection .rodata\n"
    "cordon_profiles_begin: .incbin \"" COMPILED_PROFILES
    "\"\n"
    "cordon_profiles_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char cordon_profiles_begin[], cordon_profiles_end[];

namespace cordon::profile {

void Fields(auto& io, Is<Embedded> auto& v) {
  io(v.name, v.preset, v.sha256, v.document);
}

std::span<const Embedded> EmbeddedProfiles() {
  static const std::vector<Embedded> kAll = [] {
    std::vector<Embedded> all;
    Unpacker(std::string_view(cordon_profiles_begin, cordon_profiles_end))(all);
    return all;
  }();
  return kAll;
}

}  // namespace cordon::profile
