find_package(benchmark CONFIG REQUIRED)

add_executable(benchmarks
  approvals_bench.cpp busy_ledger.cpp changes_bench.cpp cluster_bench.cpp graphs_bench.cpp
  http_bench.cpp ledger_bench.cpp mcp_bench.cpp routing_bench.cpp sessions_bench.cpp
  signed_mail_bench.cpp status_bench.cpp team_bench.cpp web_bench.cpp workers_bench.cpp)
link_all_modules(benchmarks)
target_link_libraries(benchmarks PRIVATE benchmark::benchmark)
target_compile_definitions(benchmarks PRIVATE MESHLEDGER_PROGRAM="$<TARGET_FILE:meshledger>")
compile_together(benchmarks)
use_precompiled_headers(benchmarks)
add_dependencies(benchmarks meshledger)
