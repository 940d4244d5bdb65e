cordon_suite(check e2e)
