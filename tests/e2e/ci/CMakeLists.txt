cordon_suite(ci e2e LIBRARIES cordon_harness_fixture)
