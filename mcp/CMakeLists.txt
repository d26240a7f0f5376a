file(GLOB tools CONFIGURE_DEPENDS tools/*.cpp)
add_room(mcp
  SOURCES ${tools} arguments.cpp catalog.cpp desk.cpp inbox.cpp jobs.cpp keyring.cpp lines.cpp
          page.cpp protocol.cpp request.cpp resources.cpp session.cpp shape.cpp stdio.cpp tool.cpp
          toolsets.cpp waiting_room.cpp window.cpp
  PUBLIC runtime Threads::Threads)
set_source_files_properties(catalog.cpp PROPERTIES
  COMPILE_DEFINITIONS MESHLEDGER_VERSION="${PROJECT_VERSION}")
