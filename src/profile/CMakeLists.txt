cordon_module(profile DEPENDS base paths PRIVATE deps::re2)
set_source_files_properties(toml.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Every file below profiles/ is compiled in under its stem.
file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(names)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  if(name IN_LIST names)
    message(FATAL_ERROR "two shipped profiles are named ${name}")
  endif()
  list(APPEND names ${name})
  set(preset false)
  if(file MATCHES "/profiles/presets/")
    set(preset true)
  endif()
  file(SHA256 ${file} digest)
  file(READ ${file} text)
  string(APPEND entries "{\"${name}\"sv, ${preset}, \"${digest}\"sv, R\"toml(${text})toml\"sv},\n")
endforeach()
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/harnesses/plugins/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND plugins "{\"${name}\"sv, R\"plugin(${text})plugin\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT generated/embedded.cc CONTENT [[
#include "embedded.h"
namespace cordon::profile {
using std::string_view_literals::operator""sv;
constexpr Embedded kEmbedded[] = {
@entries@};
std::span<const Embedded> EmbeddedProfiles() { return kEmbedded; }
constexpr EmbeddedPlugin kPlugins[] = {
@plugins@};
std::span<const EmbeddedPlugin> EmbeddedPlugins() { return kPlugins; }
}
]] @ONLY)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated/embedded.cc)
target_sources(cordon_profile PRIVATE ${generated})
set_source_files_properties(${generated} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
