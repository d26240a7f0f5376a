add_room(eventlog
  PUBLIC schema PkgConfig::LMDB
  PRIVATE Boost::headers PkgConfig::NATS Threads::Threads)
