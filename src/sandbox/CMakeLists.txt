cordon_module(sandbox DEPENDS profile journal PRIVATE deps::boost deps::cap)

# libseccomp takes milliseconds to compile the allow list, so it does that here and not at launch.
add_executable(compile_filter seccomp/compile_filter.cc)
target_link_libraries(compile_filter PRIVATE deps::seccomp)
set(filters ${CMAKE_CURRENT_BINARY_DIR}/generated/seccomp_filters.h)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${filters} COMMAND compile_filter ${filters} DEPENDS compile_filter)
add_custom_target(seccomp_filters DEPENDS ${filters})

get_target_property(sources cordon_sandbox SOURCES)
list(FILTER sources EXCLUDE REGEX "/compile_filter\\.cc$")
set_target_properties(cordon_sandbox PROPERTIES SOURCES "${sources}")
add_dependencies(cordon_sandbox seccomp_filters)
target_include_directories(cordon_sandbox PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
