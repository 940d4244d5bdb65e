cordon_module(profile DEPENDS base paths PRIVATE deps::re2)
