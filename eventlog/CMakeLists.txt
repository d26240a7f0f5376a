add_room(eventlog
  SOURCES batch.cpp file.cpp follower.cpp index.cpp lmdb.cpp log.cpp merkle.cpp reporting.cpp
          snapshot.cpp
  PUBLIC schema PkgConfig::LMDB)
