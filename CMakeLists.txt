cmake_minimum_required(VERSION 3.25)
project(meshledger VERSION 0.1.0 LANGUAGES CXX)

option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(SANITIZE "Build with AddressSanitizer and UBSan, and build the fuzzer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wconversion)
# Routing scores are compared exactly, so each operation must round as it is written.
add_compile_options(-ffp-contract=off)
# For the two compilers of CI. Another's new warnings should not stop an installation.
if("${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^(GNU 12|Clang 22)\\.")
  add_compile_options(-Werror)
endif()

include(cmake/dependencies.cmake)
include(cmake/modules.cmake)
if(SANITIZE)
  include(cmake/sanitizers.cmake)
endif()

include(cmake/precompiled.cmake)

# Each folder's CMakeLists.txt names the modules that it uses.
foreach(folder IN ITEMS platform schema settings eventlog mesh projections approvals workers landing
                        inspect mcp bridges cli)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
