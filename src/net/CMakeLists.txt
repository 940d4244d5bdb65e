cordon_module(net DEPENDS policy journal sandbox PRIVATE deps::boost deps::cares deps::re2 deps::ssl deps::utf8proc deps::zstd)
set_source_files_properties(beast.cc boost_json.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
