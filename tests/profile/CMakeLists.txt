cordon_suite(profile unit LIBRARIES cordon::profile)
