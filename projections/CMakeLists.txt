add_room(projections
  SOURCES agents.cpp census.cpp envelope.cpp file.cpp glances.cpp marker.cpp project.cpp
          queries.cpp replay.cpp router.cpp search.cpp sqlite.cpp store.cpp tables.cpp
          templates.cpp timeline.cpp totals.cpp troubles.cpp words.cpp
          project/attempts.cpp project/bridges.cpp project/claims.cpp project/councils.cpp
          project/discussions.cpp project/fleets.cpp project/imports.cpp project/messages.cpp
          project/redactions.cpp project/registry.cpp project/runs.cpp
  PUBLIC mesh Boost::headers
  PRIVATE Boost::json PkgConfig::UTF8PROC SQLite::SQLite3)
