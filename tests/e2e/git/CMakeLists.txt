cordon_suite(git e2e)
