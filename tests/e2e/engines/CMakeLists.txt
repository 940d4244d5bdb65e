cordon_suite(e2e_engines e2e)
