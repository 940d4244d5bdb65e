#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <tl/expected.hpp>

namespace cordon {

struct Error {
  // For a person: the cause and, where there is one, the fix. Lower case, with no full stop.
  std::string message;
  // The errno behind it, for callers that treat some causes specially; otherwise 0.
  int code = 0;
};

template <typename T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;
using Failure = tl::unexpected<Error>;

template <typename... Args>
Failure Fail(fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{fmt::format(format, std::forward<Args>(args)...)});
}

// "<what>: <description of code>".
Failure FailCode(int code, std::string_view what);

// Call straight after the system call that failed.
template <typename... Args>
Failure FailErrno(fmt::format_string<Args...> format, Args&&... args) {
  const int code = errno;
  return FailCode(code, fmt::format(format, std::forward<Args>(args)...));
}

namespace detail {
template <typename T>
T Unwrap(Result<T>&& result) {
  return std::move(*result);
}
inline void Unwrap(Status&&) {}
}  // namespace detail

}  // namespace cordon

// Yields the value of a Result, or returns its error from the enclosing function.
#define CORDON_TRY(...) CORDON_TRY_NUMBERED(__COUNTER__, __VA_ARGS__)

// Each use has a variable of its own, so that one can nest in another.
#define CORDON_TRY_NUMBERED(number, ...) CORDON_TRY_AS(number, __VA_ARGS__)
#define CORDON_TRY_AS(number, ...)                                                    \
  __extension__({                                                                     \
    auto tried_##number = (__VA_ARGS__);                                              \
    if (!tried_##number) return ::cordon::Failure(std::move(tried_##number.error())); \
    ::cordon::detail::Unwrap(std::move(tried_##number));                              \
  })
