cordon_suite(engines unit LIBRARIES cordon::net cordon_model)
