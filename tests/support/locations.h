#pragma once

#include "cordon/base/file.h"

namespace cordon::test {

Path SourceDirectory();
Path BuildDirectory();
Path CordonProgram();

}  // namespace cordon::test
