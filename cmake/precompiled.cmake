# Reading the headers that nearly every file needs takes several seconds, so they are read once.
# There are two sets, so that a change to the schema does not rebuild the platform libraries.

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
function(add_precompiled_headers name)
  add_library(${name} STATIC ${PROJECT_BINARY_DIR}/empty.cpp)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <filesystem> <functional> <map> <ranges> <set> <sstream> <thread> <variant>
    <fmt/ranges.h> <nlohmann/json.hpp> ${ARGN})
endfunction()

add_precompiled_headers(library_headers)

add_precompiled_headers(schema_headers
  [["platform/formats/json/json.hpp"]] [["schema/codec/record.hpp"]] [["schema/refusal.hpp"]])
target_include_directories(schema_headers SYSTEM PUBLIC
  ${PROJECT_BINARY_DIR}/generated ${FLATBUFFERS_INCLUDE_DIR})
add_dependencies(schema_headers wire_headers)

function(use_precompiled_headers target)
  set(headers schema_headers)
  if(target MATCHES "^platform_")
    set(headers library_headers)
  endif()
  target_precompile_headers(${target} REUSE_FROM ${headers})
  target_link_libraries(${target} PRIVATE ${headers})
endfunction()
