cordon_suite(batch e2e LIBRARIES cordon_model)
