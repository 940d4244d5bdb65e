cordon_suite(e2e_tools e2e)
