cordon_module(supervisor DEPENDS harness journal sandbox worktree net PRIVATE deps::boost)

# The hook client is a program of its own, which hook_program.cc carries inside this one.
add_subdirectory(hook_client)
get_target_property(sources cordon_supervisor SOURCES)
list(FILTER sources EXCLUDE REGEX "/supervisor/hook_client/")
set_target_properties(cordon_supervisor PROPERTIES SOURCES "${sources}")
add_dependencies(cordon_supervisor hook_client)
set_source_files_properties(hook_program.cc PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "HOOK_CLIENT_IMAGE=\"$<TARGET_FILE:hook_client>\""
  OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/hook_client/hook_client)
