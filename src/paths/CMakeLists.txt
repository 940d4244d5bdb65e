cordon_module(paths DEPENDS base PRIVATE deps::utf8proc)
