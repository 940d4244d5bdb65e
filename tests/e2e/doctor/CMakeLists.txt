cordon_suite(doctor e2e LIBRARIES deps::seccomp)
