cordon_suite(deploy unit LIBRARIES cordon::deploy)
