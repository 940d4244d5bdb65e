// Runs at build time: parses the shipped profiles, so that no start of Cordon's has to.
//
//   compile_profiles OUTPUT PROFILE...
#include <cstdlib>
#include <iostream>
#include <span>

#include "cordon/base/pack.h"
#include "cordon/base/sha256.h"
#include "document.h"

namespace cordon::profile {
namespace {

// A list of Embedded.
Status Compile(const Path& output, std::span<char* const> profiles) {
  Packer packer;
  packer(profiles.size());
  for (const Path path : profiles) {
    const std::string text = CORDON_TRY(ReadFile(path, 1 << 20));
    const Document document = CORDON_TRY(ParseToml(text, path.native()));
    packer(path.stem(), path.parent_path().filename() == "presets", Sha256Hex(text),
           Pack(document));
  }
  return ReplaceFile(output, packer.bytes(), 0644);
}

}  // namespace
}  // namespace cordon::profile

int main(int argc, char** argv) {
  if (argc < 2) return EXIT_FAILURE;
  const cordon::Status done = cordon::profile::Compile(argv[1], {argv + 2, argv + argc});
  if (!done) std::cerr << done.error().message << '\n';
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
