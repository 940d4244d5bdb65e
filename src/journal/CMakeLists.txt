cordon_module(journal DEPENDS policy PRIVATE deps::sodium)
