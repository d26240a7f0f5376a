add_room(mesh
  PUBLIC eventlog
  PRIVATE Boost::headers Boost::json)
