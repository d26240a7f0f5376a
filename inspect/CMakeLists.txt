add_room(inspect
  PUBLIC projections Boost::json PkgConfig::YAML
  PRIVATE Threads::Threads)
