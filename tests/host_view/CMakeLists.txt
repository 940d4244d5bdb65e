cordon_suite(host_view unit LIBRARIES cordon::sandbox)
