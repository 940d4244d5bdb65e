# cordon_parsers_of(<module> <source pattern>...)
#
# Makes cordon::<module>_parsers. It is the module itself, except in a fuzzing build, where most of
# the time would go to instrumenting code that no target reaches.
function(cordon_parsers_of module)
  if(NOT CORDON_FUZZ)
    add_library(cordon::${module}_parsers ALIAS cordon_${module})
    return()
  endif()
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/${module}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(cordon_${module}_parsers STATIC ${sources})
  add_library(cordon::${module}_parsers ALIAS cordon_${module}_parsers)
  target_include_directories(cordon_${module}_parsers
                             PUBLIC $<TARGET_PROPERTY:cordon_${module},INCLUDE_DIRECTORIES>)
  target_compile_definitions(cordon_${module}_parsers
                             PRIVATE $<TARGET_PROPERTY:cordon_${module},COMPILE_DEFINITIONS>)
  target_link_libraries(cordon_${module}_parsers PUBLIC cordon::journal)
endfunction()

cordon_parsers_of(worktree config_*.cc index.cc manifest.cc refs.cc snapshot.cc tree.cc)
cordon_parsers_of(sandbox host/lock_files.cc host/shebang.cc warden/address.cc)
cordon_parsers_of(crew mcp/catalog.cc mcp/outbox.cc mcp/protocol.cc)
cordon_parsers_of(net beast.cc boost_json.cc engines/engine.cc engines/omnigent.cc outbound/url.cc
  egress/address_class.cc egress/allow_list.cc egress/dns.cc egress/inspector.cc egress/tls_hello.cc
  gateway/budget.cc gateway/draft.cc gateway/estimator.cc gateway/event_stream.cc gateway/formats/*.cc
  gateway/json_text.cc gateway/ledger.cc gateway/node.cc gateway/*prices.cc gateway/redactor.cc
  gateway/reply.cc gateway/routes.cc gateway/shared_account.cc gateway/transcript.cc)

add_library(cordon_fuzz_targets STATIC
  calls.cc git.cc model.cc network.cc peers.cc records.cc targets.cc text.cc)
target_include_directories(cordon_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/src
                           ${PROJECT_SOURCE_DIR}/src/crew ${PROJECT_SOURCE_DIR}/src/net)
target_link_libraries(cordon_fuzz_targets PUBLIC cordon::crew_parsers cordon::harness
  cordon::net_parsers cordon::sandbox_parsers cordon::worktree_parsers cordon_test_support
  deps::boost deps::ssl)

# Linking it takes libFuzzer's main.
add_library(cordon_fuzz_entry OBJECT entry.cc)
target_link_libraries(cordon_fuzz_entry PUBLIC cordon_fuzz_targets)
if(CORDON_FUZZ)
  add_executable(cordon_fuzz)
  target_link_libraries(cordon_fuzz PRIVATE cordon_fuzz_entry)
  # A parser's neighbours in its file may call what was left out, so the coverage tables must not
  # keep them alive.
  target_link_options(cordon_fuzz PRIVATE -fsanitize=fuzzer LINKER:-z,start-stop-gc)
  set_target_properties(cordon_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
