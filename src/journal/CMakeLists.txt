cordon_module(journal DEPENDS policy PRIVATE deps::sodium)
target_compile_definitions(cordon_journal PRIVATE CORDON_VERSION="${PROJECT_VERSION}")
