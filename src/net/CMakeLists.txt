cordon_module(net DEPENDS policy journal sandbox PRIVATE deps::boost deps::cares deps::re2 deps::ssl deps::zstd)
