cordon_suite(e2e_policy e2e)
