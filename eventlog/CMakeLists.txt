add_room(eventlog
  SOURCES batch.cpp checkpoint.cpp copy_mark.cpp draft.cpp faults.cpp file.cpp follower.cpp
          index.cpp lines.cpp lmdb.cpp log.cpp merkle.cpp notary.cpp reporting.cpp snapshot.cpp
          tables.cpp
          cluster/commits.cpp cluster/connection.cpp cluster/feed.cpp cluster/fetch.cpp
          cluster/founding.cpp cluster/membership.cpp cluster/replica.cpp cluster/stream.cpp
          cluster/submission.cpp
  PUBLIC schema PkgConfig::LMDB
  PRIVATE Boost::headers PkgConfig::NATS Threads::Threads)
