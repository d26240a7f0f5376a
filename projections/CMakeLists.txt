add_room(projections
  PUBLIC mesh Boost::headers
  PRIVATE Boost::json PkgConfig::UTF8PROC SQLite::SQLite3)
