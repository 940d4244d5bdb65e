cordon_find_library(utf8proc utf8proc)
cordon_module(paths DEPENDS base PRIVATE deps::utf8proc)
