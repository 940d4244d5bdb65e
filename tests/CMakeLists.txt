find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(cordon_test_support STATIC ${support})
target_include_directories(cordon_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cordon_test_support PUBLIC cordon::base GTest::gmock)
# The one file that knows where this checkout is, so that ccache can share all the others.
set_source_files_properties(support/locations.cc PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

add_custom_target(unit_tests)

# cordon_suite(<name> unit|e2e [LIBRARIES <target>...] [NEEDS <program target>...]
#              [PARTS <part>... [ALSO_AS_ROOT <part>...] [ALSO_ON_LANDLOCK <part>...]])
#
# Makes <name>_test from the sources in the current directory. It runs in namespaces of its own. An
# e2e suite drives the cordon program, and runs again as an ordinary user.
#
# A part, such as `pi`, is the tests */pi and Pi.*. It runs beside the rest, as the ordinary user.
# On Landlock, it is the tests */pi alone.
function(cordon_suite name kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LIBRARIES;NEEDS;PARTS;ALSO_AS_ROOT;ALSO_ON_LANDLOCK")
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} cordon_test_support GTest::gmock_main)
  # Optimising test bodies takes far longer than running them.
  target_compile_options(${name}_test PRIVATE -O0 -U_FORTIFY_SOURCE)
  if(arg_NEEDS)
    add_dependencies(${name}_test ${arg_NEEDS})
  endif()

  set(isolated ${PROJECT_SOURCE_DIR}/scripts/isolated.sh)
  set(program $<TARGET_FILE:${name}_test>)
  set(tests ${name})
  set(filters)
  foreach(part IN LISTS arg_PARTS)
    string(SUBSTRING ${part} 0 1 initial)
    string(SUBSTRING ${part} 1 -1 tail)
    string(TOUPPER ${initial} initial)
    set(filter "*/${part}:${initial}${tail}.*")
    list(APPEND filters ${filter})
    add_test(NAME ${name}_${part}_as_user
             COMMAND ${isolated} --as-user ${program} --gtest_filter=${filter})
    list(APPEND tests ${name}_${part}_as_user)
    if(part IN_LIST arg_ALSO_AS_ROOT)
      add_test(NAME ${name}_${part} COMMAND ${isolated} ${program} --gtest_filter=${filter})
      list(APPEND tests ${name}_${part})
    endif()
    if(part IN_LIST arg_ALSO_ON_LANDLOCK)
      add_test(NAME ${name}_${part}_on_landlock
               COMMAND ${isolated} --as-user ${program} --gtest_filter=*/${part})
      set_tests_properties(${name}_${part}_on_landlock PROPERTIES
                           ENVIRONMENT CORDON_TEST_BACKEND=landlock)
      list(APPEND tests ${name}_${part}_on_landlock)
    endif()
  endforeach()
  if(filters)
    list(JOIN filters : filters)
    list(APPEND program --gtest_filter=-${filters})
  endif()

  add_test(NAME ${name} COMMAND ${isolated} ${program})
  if(kind STREQUAL "e2e")
    add_dependencies(${name}_test cordon)
    add_test(NAME ${name}_as_user COMMAND ${isolated} --as-user ${program})
    list(APPEND tests ${name}_as_user)
  else()
    add_dependencies(unit_tests ${name}_test)
  endif()
  # A skipped or disabled test is a failure: it would otherwise pass for one that ran.
  set_tests_properties(${tests} PROPERTIES LABELS ${kind} TIMEOUT 900
                       FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\];DISABLED TEST")
endfunction()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH directory)
  if(NOT directory STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT directory MATCHES node_modules)
    add_subdirectory(${directory})
  endif()
endforeach()
