cordon_module(paths DEPENDS base)
