cordon_module(cli DEPENDS crew deploy PRIVATE CLI11::CLI11)
target_compile_definitions(cordon_cli PRIVATE CORDON_VERSION="${PROJECT_VERSION}")

# verbs/<name>.cc defines k<Name>Verb, and so becomes `cordon <name>`.
file(GLOB files CONFIGURE_DEPENDS verbs/*.cc)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  string(SUBSTRING ${name} 0 1 initial)
  string(SUBSTRING ${name} 1 -1 rest)
  string(TOUPPER ${initial} initial)
  string(APPEND declarations "extern const Verb k${initial}${rest}Verb;\n")
  string(APPEND addresses "&k${initial}${rest}Verb, ")
endforeach()
list(LENGTH files count)
file(CONFIGURE OUTPUT generated/verb_list.h CONTENT [[
#pragma once
namespace cordon::cli {
@declarations@
inline constexpr std::array<const Verb*, @count@> kVerbs = {@addresses@};
}
]] @ONLY)
target_include_directories(cordon_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
set_source_files_properties(arguments.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
