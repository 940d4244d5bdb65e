cordon_module(crew DEPENDS supervisor)
target_compile_definitions(cordon_crew PRIVATE CORDON_VERSION="${PROJECT_VERSION}")
