cmake_minimum_required(VERSION 3.25)
project(cordon VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "A supervisor for coding agents that run with nobody watching")

option(CORDON_STATIC "Link statically; shared libraries cost about 6 ms at every start" ON)
option(CORDON_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CORDON_FUZZ "Build for libFuzzer, with clang and the sanitizers; see scripts/fuzz.sh" OFF)
option(CORDON_WERROR "Treat compiler warnings as errors" OFF)
option(CORDON_TESTS "Build the tests and benchmarks" OFF)
# Most of the compile time goes to library headers, which a unity build parses once a module.
option(CMAKE_UNITY_BUILD "Compile each module as one translation unit" ON)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/module.cmake)

# A module may depend only on those listed before it.
set(CORDON_MODULES base paths shell profile policy harness journal sandbox worktree net supervisor
                   crew deploy cli)
foreach(module IN LISTS CORDON_MODULES)
  add_subdirectory(src/${module})
endforeach()

add_executable(cordon src/main.cc)
target_link_libraries(cordon PRIVATE cordon::cli)
if(CORDON_STATIC)
  set(unloadable dlopen getaddrinfo gethostbyname getservbyname getservbyport_r)
  list(TRANSFORM unloadable PREPEND LINKER:--wrap=)
  target_sources(cordon PRIVATE src/no_shared_objects.cc)
  target_link_options(cordon PRIVATE -static-pie ${unloadable})
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_sources(cordon PRIVATE src/prefault.cc)
    target_link_options(cordon PRIVATE LINKER:--wrap=__libc_start_main)
  endif()
  # Packed relocations are far smaller, and are read at every start.
  include(CheckLinkerFlag)
  check_linker_flag(CXX LINKER:--fatal-warnings,-z,pack-relative-relocs CORDON_PACKS_RELOCATIONS)
  if(CORDON_PACKS_RELOCATIONS)
    target_link_options(cordon PRIVATE LINKER:-z,pack-relative-relocs)
  endif()
endif()

include(cmake/install.cmake)
include(cmake/packages.cmake)

if(CORDON_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
else()
  # For scripts/demo.sh.
  add_subdirectory(tests/model EXCLUDE_FROM_ALL)
endif()
