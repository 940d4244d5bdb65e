cordon_suite(job e2e)
