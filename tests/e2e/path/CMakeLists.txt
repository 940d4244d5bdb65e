cordon_suite(path e2e)
