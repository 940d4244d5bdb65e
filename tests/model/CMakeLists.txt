# A model endpoint that follows a script. It needs no test framework, since the demonstration uses it.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX /main.cc$)
add_library(cordon_model STATIC ${sources})
target_include_directories(cordon_model PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cordon_model PUBLIC cordon::base PRIVATE deps::boost)
# Beast's compiled part belongs to the net module, which the model does not link.
target_compile_options(cordon_model PRIVATE -O0 -U_FORTIFY_SOURCE -UBOOST_BEAST_SEPARATE_COMPILATION)

add_executable(scripted_model main.cc)
set_target_properties(scripted_model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(scripted_model PRIVATE cordon_model)
target_compile_options(scripted_model PRIVATE -O0 -U_FORTIFY_SOURCE)
