#include "cordon/base/result.h"

#include <system_error>

namespace cordon {

Failure FailCode(int code, std::string_view what) {
  return Failure(Error{fmt::format("{}: {}", what, std::generic_category().message(code)), code});
}

}  // namespace cordon
