add_room(eventlog
  SOURCES batch.cpp checkpoint.cpp draft.cpp file.cpp follower.cpp index.cpp lines.cpp lmdb.cpp
          log.cpp merkle.cpp notary.cpp reporting.cpp snapshot.cpp
  PUBLIC schema PkgConfig::LMDB
  PRIVATE Boost::headers)
