cordon_suite(journal unit LIBRARIES cordon::journal)
