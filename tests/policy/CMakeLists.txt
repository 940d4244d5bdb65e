cordon_suite(policy unit LIBRARIES cordon::policy)
