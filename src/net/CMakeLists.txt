cordon_module(net DEPENDS policy journal sandbox PRIVATE deps::boost deps::cares deps::re2 deps::ssl deps::zstd)
set_source_files_properties(beast.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
