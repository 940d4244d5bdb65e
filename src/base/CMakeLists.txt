cordon_module(base PUBLIC nlohmann_json::nlohmann_json tl::expected
              PRIVATE deps::boost deps::crypto deps::utf8proc)
set_source_files_properties(asio.cc fmt.cc sha256.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
