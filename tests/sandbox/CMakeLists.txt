# These tests make namespaces, which a sandbox forbids, so they are not among the unit tests.
cordon_suite(sandbox e2e LIBRARIES cordon::sandbox deps::boost)
