cordon_suite(trust e2e)
