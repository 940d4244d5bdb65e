cordon_suite(supervision e2e)
