# Nearly every file needs these headers, and would take three seconds to read them.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
add_library(precompiled STATIC ${PROJECT_BINARY_DIR}/empty.cpp)
target_include_directories(precompiled PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(precompiled SYSTEM PUBLIC
  ${PROJECT_BINARY_DIR}/generated ${FLATBUFFERS_INCLUDE_DIR})
target_link_libraries(precompiled PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(precompiled wire_headers)
target_precompile_headers(precompiled PRIVATE
  <algorithm> <filesystem> <functional> <map> <ranges> <set> <sstream> <thread> <variant>
  <fmt/ranges.h> <nlohmann/json.hpp> <flatbuffers/flatbuffers.h> <wire/events_generated.h>)
