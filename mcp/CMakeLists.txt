add_room(mcp
  SOURCES arguments.cpp catalog.cpp desk.cpp jobs.cpp lines.cpp protocol.cpp request.cpp
          session.cpp shape.cpp stdio.cpp tool.cpp waiting_room.cpp
          tools/audit.cpp tools/councils.cpp tools/discussions.cpp tools/fleets.cpp
          tools/messages.cpp tools/spawning.cpp tools/timeline.cpp
  PUBLIC runtime Threads::Threads)
set_source_files_properties(catalog.cpp PROPERTIES
  COMPILE_DEFINITIONS MESHLEDGER_VERSION="${PROJECT_VERSION}")
