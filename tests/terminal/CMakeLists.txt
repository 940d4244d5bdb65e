cordon_suite(terminal unit LIBRARIES cordon::harness)
