set(generated ${PROJECT_BINARY_DIR}/generated)
set(schemas states.fbs parts.fbs runs.fbs bridges.fbs events.fbs cluster.fbs)
list(TRANSFORM schemas REPLACE "(.*)\\.fbs" "${generated}/wire/\\1_generated.h"
  OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT ${headers}
  COMMAND ${FLATC} --cpp --cpp-std c++17 --cpp-static-reflection --scoped-enums
          -o ${generated}/wire ${schemas}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${schemas})

add_room(schema
  GENERATED ${headers}
  PUBLIC fmt::fmt Boost::json
  PRIVATE OpenSSL::Crypto PkgConfig::UTF8PROC)
target_include_directories(schema SYSTEM PUBLIC ${generated} ${FLATBUFFERS_INCLUDE_DIR})

# Nearly every file needs these, and would take three seconds to read them. All rooms share them.
target_precompile_headers(schema PRIVATE
  <algorithm> <filesystem> <functional> <map> <ranges> <set> <sstream> <thread> <fmt/ranges.h>
  <boost/json/value.hpp> [["schema/record.hpp"]])
