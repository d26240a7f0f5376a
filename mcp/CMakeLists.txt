set(header ${PROJECT_BINARY_DIR}/generated/mcp/source_commit.hpp)
add_custom_target(source_commit
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DHEADER=${header}
          -P ${PROJECT_SOURCE_DIR}/cmake/source_commit.cmake
  BYPRODUCTS ${header})

file(GLOB tools CONFIGURE_DEPENDS tools/*.cpp)
add_room(mcp
  SOURCES ${tools} admission.cpp arguments.cpp build.cpp catalog.cpp desk.cpp inbox.cpp
          input_file.cpp jobs.cpp keyring.cpp lines.cpp offer.cpp page.cpp payload.cpp protocol.cpp
          recruiting.cpp request.cpp resources.cpp session.cpp shape.cpp stdio.cpp tasking.cpp
          tool.cpp toolsets.cpp waiting_room.cpp window.cpp
          advice/backlog.cpp advice/compilation.cpp advice/recommendation.cpp advice/vocabulary.cpp
  PUBLIC runtime Threads::Threads)
add_dependencies(mcp source_commit)
set_source_files_properties(build.cpp PROPERTIES
  COMPILE_DEFINITIONS MESHLEDGER_VERSION="${PROJECT_VERSION}")
