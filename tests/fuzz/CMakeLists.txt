add_executable(fuzzer
  ballots.cpp ledgers.cpp main.cpp mutation.cpp passkeys.cpp requests.cpp ssh.cpp texts.cpp
  ../support/ledger.cpp)
target_link_libraries(fuzzer PRIVATE bridges)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
# Whatever a request asks to be started, it is only this that runs.
target_compile_definitions(fuzzer PRIVATE
  MESHLEDGER_PROGRAM="/bin/true" MESHLEDGER_CORPUS="${PROJECT_SOURCE_DIR}/corpus"
  MESHLEDGER_FROZEN="${PROJECT_SOURCE_DIR}/tests/frozen")

foreach(reader IN ITEMS requests records imports exports proofs letters times output policies
                        checkpoints projects pull_requests ssh_keys ssh_signatures pushed_ballots passkeys)
  add_test(NAME fuzz/${reader} COMMAND fuzzer --reader=${reader} -seed=1 -runs=1000)
  list(APPEND campaigns COMMAND ${CMAKE_COMMAND} -E make_directory inputs/${reader}
    COMMAND fuzzer --reader=${reader} -max_total_time=120 -timeout=20 inputs/${reader})
endforeach()
add_custom_target(fuzz ${campaigns} USES_TERMINAL)
