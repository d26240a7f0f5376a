set(header ${PROJECT_BINARY_DIR}/generated/mcp/protocol/source_commit.hpp)
add_custom_target(source_commit
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DHEADER=${header}
          -P ${PROJECT_SOURCE_DIR}/cmake/source_commit.cmake
  BYPRODUCTS ${header})

add_module(
  USES inspect landing
  PUBLIC Threads::Threads)
add_dependencies(mcp source_commit)
set_source_files_properties(protocol/build.cpp PROPERTIES
  COMPILE_DEFINITIONS MESHLEDGER_VERSION="${PROJECT_VERSION}")
compile_apart(tools/fleets tools/ledger tools/routing)
compile_apart(tools/messages tools/runs)
