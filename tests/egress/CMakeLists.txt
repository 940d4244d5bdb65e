cordon_suite(egress unit LIBRARIES cordon::net deps::ssl)
target_include_directories(egress_test PRIVATE ${PROJECT_SOURCE_DIR}/src/net)
