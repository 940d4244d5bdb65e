cordon_suite(paths unit LIBRARIES cordon::paths)
