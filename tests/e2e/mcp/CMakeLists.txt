cordon_suite(mcp e2e LIBRARIES cordon_harness_fixture PARTS pi)
