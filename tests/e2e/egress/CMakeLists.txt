cordon_suite(e2e_egress e2e)
