cordon_suite(harnesses e2e LIBRARIES cordon_harness_fixture deps::re2 NEEDS scripted_model)
