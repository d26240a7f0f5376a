set(generated ${PROJECT_BINARY_DIR}/generated)
set(headers ${generated}/wire/states_generated.h ${generated}/wire/events_generated.h)
add_custom_command(
  OUTPUT ${headers}
  COMMAND ${FLATC} --cpp --cpp-std c++17 --cpp-static-reflection --scoped-enums
          -o ${generated}/wire states.fbs events.fbs
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS states.fbs events.fbs)

add_room(schema
  SOURCES ${headers} bytes.cpp digest.cpp ids.cpp record.cpp signing.cpp unicode.cpp
  PUBLIC fmt::fmt
  PRIVATE Boost::headers OpenSSL::Crypto PkgConfig::UTF8PROC)
target_include_directories(schema SYSTEM PUBLIC ${generated} ${FLATBUFFERS_INCLUDE_DIR})
