find_package(benchmark CONFIG REQUIRED)

add_executable(benchmarks ledger_bench.cpp)
target_link_libraries(benchmarks PRIVATE mcp benchmark::benchmark)
