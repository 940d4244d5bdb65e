cordon_suite(base unit)
