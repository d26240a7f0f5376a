add_room(projections
  SOURCES file.cpp marker.cpp project.cpp queries.cpp sqlite.cpp store.cpp tables.cpp timeline.cpp
  PUBLIC mesh Boost::headers
  PRIVATE SQLite::SQLite3)
