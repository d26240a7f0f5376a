find_package(Catch2 CONFIG REQUIRED)
find_program(NODE node REQUIRED)
include(Catch)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE mcp Catch2::Catch2)
target_compile_definitions(unit_tests PRIVATE
  MESHLEDGER_PROGRAM="$<TARGET_FILE:meshledger>" MESHLEDGER_CORPUS="${PROJECT_SOURCE_DIR}/corpus"
  CATCH_MAJOR=${Catch2_VERSION_MAJOR})
# Optimising the tests' own code would triple their build time, and save none of their run time.
target_compile_options(unit_tests PRIVATE -O0)
add_dependencies(unit_tests meshledger)
catch_discover_tests(unit_tests)

# These drive the built program from outside. `./dev test` installs the clients and hosts.
file(GLOB suites CONFIGURE_DEPENDS binary/*.test.mjs)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  add_test(NAME binary/${name} COMMAND ${NODE} --test ${suite})
  set_tests_properties(binary/${name} PROPERTIES
    ENVIRONMENT MESHLEDGER_PROGRAM=$<TARGET_FILE:meshledger>)
endforeach()

add_test(NAME corpus
  COMMAND meshledger corpus ${PROJECT_SOURCE_DIR}/corpus --junit ${PROJECT_BINARY_DIR}/corpus.xml)

add_test(NAME room_order
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DROOMS=${ROOMS}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/room_order.cmake)
set(reversed ${ROOMS})
list(REVERSE reversed)
add_test(NAME room_order_catches_a_wrong_order
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DROOMS=${reversed}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/room_order.cmake)
set_tests_properties(room_order_catches_a_wrong_order PROPERTIES
  PASS_REGULAR_EXPRESSION "may[ \n]+not[ \n]+include")
