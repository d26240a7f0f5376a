add_module(
  USES platform/os
  PUBLIC Boost::headers
  PRIVATE SQLite::SQLite3)
