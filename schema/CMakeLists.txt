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
add_custom_target(wire_headers DEPENDS ${headers})

add_module(USES platform/crypto platform/formats)
target_include_directories(schema SYSTEM PUBLIC ${generated} ${FLATBUFFERS_INCLUDE_DIR})
