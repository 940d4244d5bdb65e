# A real harness takes seconds to start. So each has a part of its own, and most run only once.
file(GLOB drivers CONFIGURE_DEPENDS fixture/drivers/*.cc)
list(TRANSFORM drivers REPLACE ".*/(.*)\\.cc" "\\1")
cordon_suite(harnesses e2e LIBRARIES cordon_harness_fixture deps::re2 NEEDS scripted_model
             PARTS ${drivers} ALSO_AS_ROOT claude codex ALSO_ON_LANDLOCK claude codex)
