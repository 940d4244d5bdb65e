# bench/<name>.cc is the Google Benchmark program bench_<name>. None is part of the default build.
find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE cordon::supervisor cordon_gateway_fixture cordon_test_support
                                              benchmark::benchmark_main)
  add_dependencies(bench_${name} cordon)
endforeach()
