cordon_module(profile DEPENDS base paths PRIVATE deps::re2)
get_target_property(sources cordon_profile SOURCES)
list(FILTER sources EXCLUDE REGEX "/compile_profiles\\.cc$")
set_target_properties(cordon_profile PROPERTIES SOURCES "${sources}")

# Every file below profiles/ is compiled in under its stem.
file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/*.toml)
set(names)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  if(name IN_LIST names)
    message(FATAL_ERROR "two shipped profiles are named ${name}")
  endif()
  list(APPEND names ${name})
endforeach()
add_executable(compile_profiles compile_profiles.cc document.cc toml.cc)
target_link_libraries(compile_profiles PRIVATE cordon::base)
set(compiled ${CMAKE_CURRENT_BINARY_DIR}/generated/profiles.bin)
add_custom_command(OUTPUT ${compiled} COMMAND compile_profiles ${compiled} ${files}
                   DEPENDS compile_profiles ${files})
set_source_files_properties(embedded.cc PROPERTIES OBJECT_DEPENDS ${compiled}
                            COMPILE_DEFINITIONS COMPILED_PROFILES="${compiled}")
set_source_files_properties(toml.cc embedded.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/harnesses/plugins/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND plugins "{\"${name}\"sv, R\"plugin(${text})plugin\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT generated/plugins.cc CONTENT [[
#include "embedded.h"
namespace cordon::profile {
using std::string_view_literals::operator""sv;
constexpr EmbeddedPlugin kPlugins[] = {
@plugins@};
std::span<const EmbeddedPlugin> EmbeddedPlugins() { return kPlugins; }
}
]] @ONLY)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated/plugins.cc)
target_sources(cordon_profile PRIVATE ${generated})
set_source_files_properties(${generated} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
