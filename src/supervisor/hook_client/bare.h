#pragma once

#include <cerrno>
#include <cstdint>
#include <type_traits>

// What a program needs to do without the C library, whose start-up takes longer than the rest of
// a hook call.
namespace cordon::bare {

// The kernel starts a program with the stack pointer at this.
struct Arguments {
  long count;
  const char* words[];
};

// The program defines this.
extern "C" [[noreturn]] void Start(const Arguments& arguments);

#ifdef __x86_64__
asm(".text; .globl _start; _start: mov %rsp, %rdi; call Start");

inline long Trap(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0) {
  asm volatile("mov %4, %%r10; mov %5, %%r8; xor %%r9d, %%r9d; syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e)
               : "rcx", "r8", "r9", "r10", "r11", "cc", "memory");
  return number;
}
#elif defined(__aarch64__)
asm(".text\n.globl _start\n_start: mov x0, sp\nbl Start");

inline long Trap(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0) {
  asm volatile(
      "mov x8, %1\nmov x0, %2\nmov x1, %3\nmov x2, %4\nmov x3, %5\nmov x4, %6\nmov x5, xzr\n"
      "svc 0\nmov %0, x0"
      : "=r"(number)
      : "r"(number), "r"(a), "r"(b), "r"(c), "r"(d), "r"(e)
      : "x0", "x1", "x2", "x3", "x4", "x5", "x8", "memory");
  return number;
}
#else
#error "Cordon runs on x86-64 and arm64"
#endif

// A failure is the negated error number. An interrupted call is made again.
template <typename... Argument>
long Call(long number, Argument... arguments) {
  const auto word = []<typename T>(T value) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<std::intptr_t>(value);
    } else {
      return static_cast<long>(value);
    }
  };
  long result = -EINTR;
  while (result == -EINTR) result = Trap(number, word(arguments)...);
  return result;
}

}  // namespace cordon::bare
