# cordon_module(<name> [DEPENDS <module>...] [PUBLIC <target>...] [PRIVATE <target>...])
#
# Makes the library cordon::<name> from the sources below the current directory. Each module's
# headers are reached through an include root of their own, so including a module that is not
# among the DEPENDS, or theirs, fails to compile.
function(cordon_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEPENDS;PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc ${PROJECT_SOURCE_DIR}/include/cordon/${name}/*.h)
  add_library(cordon_${name} STATIC ${sources})
  set_target_properties(cordon_${name} PROPERTIES LINKER_LANGUAGE CXX)
  add_library(cordon::${name} ALIAS cordon_${name})

  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/cordon)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/cordon/${name} ${root}/cordon/${name} SYMBOLIC)
  target_include_directories(cordon_${name} PUBLIC $<BUILD_INTERFACE:${root}>
                                            PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

  foreach(module IN LISTS arg_DEPENDS)
    if(NOT TARGET cordon::${module})
      message(FATAL_ERROR "${name} may not depend on ${module}, which comes after it")
    endif()
    target_link_libraries(cordon_${name} PUBLIC cordon::${module})
  endforeach()
  target_link_libraries(cordon_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
