find_package(Catch2 CONFIG REQUIRED)
find_program(NODE node REQUIRED)
include(Catch)

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC bridges Catch2::Catch2)
target_compile_definitions(test_main PUBLIC
  MESHLEDGER_PROGRAM="$<TARGET_FILE:meshledger>" MESHLEDGER_CORPUS="${PROJECT_SOURCE_DIR}/corpus"
  CATCH_MAJOR=${Catch2_VERSION_MAJOR})

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/((simulation|fuzz|upgrade)/[^/]*|support/main\\.cpp)$")
add_executable(unit_tests ${sources})
compile_together(unit_tests)
compile_apart(mesh)
compile_apart(mcp workers bridges)

add_precompiled_headers(test_headers support/catch.hpp support/ledger.hpp)
target_link_libraries(test_headers PRIVATE schema_headers Catch2::Catch2)
target_compile_definitions(test_headers PRIVATE CATCH_MAJOR=${Catch2_VERSION_MAJOR})
target_precompile_headers(unit_tests REUSE_FROM test_headers)
# Optimising the tests' own code would triple their build time, and save little of their run time.
foreach(target IN ITEMS test_headers test_main unit_tests)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
# clang-tidy looks for its settings above the unity build's files.
configure_file(.clang-tidy .clang-tidy COPYONLY)

# Apart and optimised, or the linker would give the rules the tests' slow copies of each template.
add_executable(simulation
  simulation/invariant_checker.cpp simulation/landing_checker.cpp simulation/landing_test.cpp
  simulation/runs_test.cpp support/landing.cpp support/ledger.cpp support/runs.cpp)
use_precompiled_headers(simulation)

foreach(program IN ITEMS unit_tests simulation)
  target_link_libraries(${program} PRIVATE test_main)
  add_dependencies(${program} meshledger)
endforeach()
catch_discover_tests(unit_tests)
# Under the sanitizers its half minute becomes far longer than the presets allow a test.
catch_discover_tests(simulation PROPERTIES TIMEOUT $<IF:$<BOOL:${SANITIZE}>,3600,600> COST 600)

add_subdirectory(upgrade)
if(SANITIZE)
  add_subdirectory(fuzz)
endif()

# These drive the built program from outside. `./dev test` installs the clients and hosts.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} binary/*/*.test.mjs)
foreach(suite IN LISTS suites)
  string(REPLACE .test.mjs "" name ${suite})
  add_test(NAME ${name} COMMAND ${NODE} --test ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT MESHLEDGER_PROGRAM=$<TARGET_FILE:meshledger>)
endforeach()
# The longest suites start first, so that none of them runs on alone at the end.
set_tests_properties(
  binary/cluster/failover binary/eventlog/faults binary/workers/hosts binary/workers/opencode
  binary/workers/host_revisions binary/workers/host_budgets binary/cli/sessions binary/cli/waking
  PROPERTIES COST 60)

foreach(name IN ITEMS approvals/audit approvals/gate cli/diff inspect/why landing/history workers/clean
                      workers/worktree_commit workers/worktree_setup workers/worktrees
                      workers/run_tests)
  add_test(NAME unusual_git/${name}
    COMMAND ${NODE} --test ${CMAKE_CURRENT_SOURCE_DIR}/binary/${name}.test.mjs)
  set_property(TEST unusual_git/${name} PROPERTY ENVIRONMENT
    MESHLEDGER_PROGRAM=$<TARGET_FILE:meshledger>
    MESHLEDGER_TEST_GITCONFIG=${CMAKE_CURRENT_SOURCE_DIR}/binary/support/unusual.gitconfig)
endforeach()

add_test(NAME corpus
  COMMAND meshledger corpus ${PROJECT_SOURCE_DIR}/corpus --junit ${PROJECT_BINARY_DIR}/corpus.xml)

get_property(modules GLOBAL PROPERTY MODULE_LIST)
file(CONFIGURE OUTPUT modules.cmake CONTENT "${modules}")
set(layering ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR})
set(script -P ${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake)
add_test(NAME layering COMMAND ${layering} -DLIST=modules.cmake ${script})

# Each of these changes the list of modules, and expects the complaint that follows from that.
function(add_false_layering name before after complaint)
  string(REPLACE "${before}" "${after}" changed "${modules}")
  file(CONFIGURE OUTPUT ${name}.cmake CONTENT "${changed}")
  add_test(NAME layering/${name} COMMAND ${layering} -DLIST=${name}.cmake ${script})
  string(REPLACE " " "[ \n]+" complaint "${complaint}")
  set_tests_properties(layering/${name} PROPERTIES PASS_REGULAR_EXPRESSION "${complaint}")
endfunction()
add_false_layering(catches_an_unlisted_use "(mesh USES eventlog" "(mesh USES schema"
  "mesh/[^ ]* may not include eventlog/")
add_false_layering(catches_a_needless_use "(mesh USES" "(mesh USES settings"
  "mesh lists settings, and includes nothing of it")
add_false_layering(catches_a_forbidden_use "NEVER projections" "NEVER schema"
  "workers/[^ ]* may not include schema/")
