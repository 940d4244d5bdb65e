// A static program relocates itself before anything else, and so copies some 130 pages of its
// data, most of them OpenSSL's, with a fault for each. Asking for all at once takes half as long.
//
// This runs before relocation and before there is thread-local storage, so it can call nothing in
// the C library. Before Linux 5.14 the request fails, which does no harm.
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
#pragma GCC visibility push(hidden)
extern "C" {

extern char __init_array_start[], _edata[];
int __real___libc_start_main(void*, int, char**, void*, void*, void*, void*);

[[gnu::no_stack_protector]] int __wrap___libc_start_main(void* main, int argc, char** argv,
                                                         void* init, void* fini, void* rtld_fini,
                                                         void* stack_end) {
  const auto begin = reinterpret_cast<std::uintptr_t>(__init_array_start) & ~std::uintptr_t{4095};
  const auto size = reinterpret_cast<std::uintptr_t>(_edata) - begin;
  long call = SYS_madvise;
  asm volatile("syscall"
               : "+a"(call)
               : "D"(begin), "S"(size), "d"(MADV_POPULATE_WRITE)
               : "rcx", "r11", "memory");
  return __real___libc_start_main(main, argc, argv, init, fini, rtld_fini, stack_end);
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
