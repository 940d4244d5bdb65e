# Two components: `runtime` is the program and all that goes with it, and `development` is the
# libraries. Both need only the target `cordon` built.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(shared ${CMAKE_INSTALL_DATADIR}/cordon)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)

install(TARGETS cordon)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples profiles DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES containers/seccomp.json DESTINATION ${shared})
# Not in /etc/apparmor.d, where an older AppArmor would reject it at every boot.
install(DIRECTORY packaging/apparmor DESTINATION ${shared}/packaging)
install(PROGRAMS scripts/install-apparmor.sh DESTINATION ${shared}/scripts)
install(DIRECTORY packaging/systemd/ DESTINATION lib/systemd/user
        FILES_MATCHING PATTERN cordon@* PATTERN schedules EXCLUDE)
install(DIRECTORY packaging/systemd/schedules DESTINATION ${shared})

# cordon_install_output(<file> <destination> <command>...)
#
# Installs what the command prints at that time, so that an ordinary build does not wait for it.
function(cordon_install_output file destination)
  set(output ${PROJECT_BINARY_DIR}/generated/${file})
  list(JOIN ARGN "]=] [=[" command)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
  install(CODE "execute_process(COMMAND [=[${command}]=] OUTPUT_FILE [=[${output}]=]
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${output} DESTINATION ${destination})
endfunction()

# With no environment, Cordon finds no state directory to tidy.
set(generate env -i $<TARGET_FILE:cordon> generate)
set(data ${CMAKE_INSTALL_DATADIR})
cordon_install_output(cordon.1 ${CMAKE_INSTALL_MANDIR}/man1 ${generate} man)
cordon_install_output(cordon ${data}/bash-completion/completions ${generate} bash)
cordon_install_output(_cordon ${data}/zsh/vendor-completions ${generate} zsh)
cordon_install_output(cordon.fish ${data}/fish/vendor_completions.d ${generate} fish)

# One file of each library whose code is in the program: the headers that are compiled in, and every
# archive that dependencies.cmake or the compiler supplies.
set(embedded)
foreach(header boost/version.hpp CLI/App.hpp fmt/core.h nlohmann/json.hpp spdlog/spdlog.h
               tl/expected.hpp toml++/toml.h)
  find_file(path_of_${header} ${header} REQUIRED NO_CACHE)
  list(APPEND embedded ${path_of_${header}})
endforeach()
if(CORDON_STATIC)
  get_directory_property(imported IMPORTED_TARGETS)
  list(FILTER imported INCLUDE REGEX ^deps::)
  list(TRANSFORM imported REPLACE ".+" "$<TARGET_FILE:\\0>")
  list(APPEND embedded ${imported})
  foreach(archive libc.a libstdc++.a libgcc.a)
    find_file(path_of_${archive} ${archive} PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}
              REQUIRED NO_CACHE)
    list(APPEND embedded ${path_of_${archive}})
  endforeach()
endif()
cordon_install_output(THIRD-PARTY-NOTICES ${CMAKE_INSTALL_DOCDIR}
                      ${PROJECT_SOURCE_DIR}/scripts/third-party-notices.sh ${embedded})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/cordon)
foreach(module base paths shell profile policy journal)
  set_target_properties(cordon_${module} PROPERTIES EXPORT_NAME ${module})
  install(TARGETS cordon_${module} EXPORT cordon INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY include/cordon/${module} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cordon)
endforeach()
install(EXPORT cordon NAMESPACE cordon:: FILE cordon-targets.cmake DESTINATION ${package})
write_basic_package_version_file(cordon-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/cordon-config.cmake ${PROJECT_BINARY_DIR}/cordon-config-version.cmake
        DESTINATION ${package})
