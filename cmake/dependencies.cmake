# Third-party libraries, each as a target named deps::<name>. scripts/setup.sh installs them.

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tl-expected REQUIRED)
find_package(CLI11 REQUIRED)

# cordon_find_library(<name> <library> [NEEDS <target>...])
function(cordon_find_library name library)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" NEEDS)
  if(CORDON_STATIC)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  endif()
  find_library(path_of_${library} NAMES ${library} ${library}_static NO_CACHE)
  if(NOT path_of_${library})
    message(FATAL_ERROR "lib${library} is missing: run scripts/setup.sh")
  endif()
  add_library(deps::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(deps::${name} PROPERTIES IMPORTED_LOCATION ${path_of_${library}})
  target_link_libraries(deps::${name} INTERFACE ${arg_NEEDS})
endfunction()

cordon_find_library(cap cap)
cordon_find_library(cares cares)
cordon_find_library(crypto crypto NEEDS Threads::Threads)
cordon_find_library(re2 re2 NEEDS Threads::Threads)
cordon_find_library(seccomp seccomp)
cordon_find_library(sodium sodium)
cordon_find_library(ssl ssl NEEDS deps::crypto)
cordon_find_library(utf8proc utf8proc)
cordon_find_library(vterm vterm)
cordon_find_library(zstd zstd)
cordon_find_library(boost boost_filesystem NEEDS Boost::headers Threads::Threads)

# Boost's non-template code is compiled once, in src/base/asio.cc and src/net/beast.cc.
add_compile_definitions(BOOST_ASIO_SEPARATE_COMPILATION BOOST_BEAST_SEPARATE_COMPILATION
                        BOOST_PROCESS_V2_SEPARATE_COMPILATION)
# Distributions ship no static fmt or spdlog, so src/base builds them from their headers.
add_compile_definitions(SPDLOG_FMT_EXTERNAL)
