#include "support/locations.h"

namespace cordon::test {

Path SourceDirectory() {
  return SOURCE_DIR;
}
Path BuildDirectory() {
  return BINARY_DIR;
}
Path CordonProgram() {
  return BuildDirectory() / "cordon";
}

}  // namespace cordon::test
