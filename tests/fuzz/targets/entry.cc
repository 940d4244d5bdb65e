// What libFuzzer calls. One program serves every target, since linking takes so long.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fuzz/targets/targets.h"

namespace {

const cordon::fuzz::Target& ChooseTarget() {
  const char* name = std::getenv("CORDON_FUZZ_TARGET");
  const auto targets = cordon::fuzz::Targets();
  const auto found =
      std::ranges::find(targets, name == nullptr ? "" : name, &cordon::fuzz::Target::name);
  if (found != targets.end()) return *found;
  std::fputs("set CORDON_FUZZ_TARGET to a name in tests/fuzz/seeds\n", stderr);
  std::_Exit(2);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const cordon::fuzz::Target& target = ChooseTarget();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
