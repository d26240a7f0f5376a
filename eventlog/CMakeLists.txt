add_module(
  USES schema platform/os
  PUBLIC PkgConfig::LMDB
  PRIVATE Boost::headers PkgConfig::NATS Threads::Threads)
