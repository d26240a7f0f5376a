set(generated ${PROJECT_BINARY_DIR}/generated)
set(schemas
  states.fbs parts.fbs runs.fbs bridges.fbs landing.fbs sessions.fbs budgets.fbs events.fbs
  cluster.fbs handover.fbs)
list(TRANSFORM schemas REPLACE "(.*)\\.fbs" "${generated}/wire/\\1_generated.h"
  OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT ${headers}
  COMMAND ${FLATC} --cpp --cpp-std c++17 --cpp-static-reflection --scoped-enums
          -o ${generated}/wire ${schemas}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${schemas})
add_custom_target(wire_headers DEPENDS ${headers})

# `union Body` is the only list of the kinds of event. C++ gets it through event_kinds.hpp.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS events.fbs)
file(READ events.fbs events)
string(REGEX REPLACE "//[^\n]*" "" events "${events}")
string(REGEX MATCH "union Body {([^}]*)}" _ "${events}")
string(REGEX MATCHALL "[A-Za-z0-9_]+" kinds "${CMAKE_MATCH_1}")
list(JOIN kinds ", " kind_names)
list(TRANSFORM kinds REPLACE ".+" "Result operator()(const \\0& event) const" OUTPUT_VARIABLE operators)
list(JOIN operators "; \\\n  " operators)
configure_file(event_kinds.hpp.in ${generated}/schema/event_kinds.hpp @ONLY)

add_module(USES platform/crypto platform/formats)
target_include_directories(schema SYSTEM PUBLIC ${generated} ${FLATBUFFERS_INCLUDE_DIR})
