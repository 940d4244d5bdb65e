cordon_module(policy DEPENDS paths shell profile PRIVATE deps::re2)
