# Each file in adapters/ is a runtime, and defines the function that has the file's name.
file(GLOB adapters CONFIGURE_DEPENDS adapters/*.cpp)
list(TRANSFORM adapters REPLACE ".*/(.*)\\.cpp" "\\1" OUTPUT_VARIABLE adapter_names)
list(JOIN adapter_names ", " adapter_names)
configure_file(adapters.hpp.in ${PROJECT_BINARY_DIR}/generated/workers/adapters.hpp @ONLY)

add_module(COLD
  USES mesh settings platform/git platform/sqlite
  NEVER projections
  PRIVATE Threads::Threads)
target_include_directories(workers SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
