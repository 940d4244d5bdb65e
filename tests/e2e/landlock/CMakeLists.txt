cordon_suite(landlock e2e)
