# find_package(cordon) gives cordon::paths, cordon::policy and cordon::journal, and what they use.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(nlohmann_json 3.11)
find_dependency(tl-expected)

# The libraries are static, so their own dependencies are the caller's to link.
foreach(cordon_pair boost=boost_filesystem crypto=crypto re2=re2 sodium=sodium utf8proc=utf8proc)
  string(REGEX MATCH "(.*)=(.*)" cordon_pair ${cordon_pair})
  find_library(cordon_${CMAKE_MATCH_2}_LIBRARY ${CMAKE_MATCH_2})
  if(NOT cordon_${CMAKE_MATCH_2}_LIBRARY)
    set(cordon_NOT_FOUND_MESSAGE "lib${CMAKE_MATCH_2} is missing: install its development package")
    set(cordon_FOUND FALSE)
    return()
  endif()
  if(NOT TARGET deps::${CMAKE_MATCH_1})
    add_library(deps::${CMAKE_MATCH_1} INTERFACE IMPORTED)
    target_link_libraries(deps::${CMAKE_MATCH_1}
                          INTERFACE ${cordon_${CMAKE_MATCH_2}_LIBRARY} Threads::Threads)
  endif()
endforeach()
unset(cordon_pair)

include(${CMAKE_CURRENT_LIST_DIR}/cordon-targets.cmake)
set_property(TARGET cordon::base APPEND PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_20)
