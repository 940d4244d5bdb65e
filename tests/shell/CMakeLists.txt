cordon_suite(shell unit LIBRARIES cordon::shell)
