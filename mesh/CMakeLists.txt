add_module(
  USES eventlog
  NEVER platform/formats/json platform/os/process platform/os/environment nlohmann sys/socket
  PRIVATE Boost::headers)
