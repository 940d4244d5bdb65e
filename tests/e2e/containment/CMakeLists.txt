cordon_suite(containment e2e)
