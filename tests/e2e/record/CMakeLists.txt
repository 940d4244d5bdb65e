cordon_suite(record e2e LIBRARIES cordon::journal)
