cordon_suite(harness unit LIBRARIES cordon::harness)
