cordon_module(harness DEPENDS profile policy)
