# The seeds are replayed as a unit suite, so every build compiles the targets.
cordon_suite(fuzz unit LIBRARIES cordon_fuzz_targets)
