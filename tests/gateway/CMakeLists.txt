cordon_suite(gateway unit LIBRARIES cordon_gateway_fixture deps::boost)
target_include_directories(gateway_test PRIVATE ${PROJECT_SOURCE_DIR}/src/net)
