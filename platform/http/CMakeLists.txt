add_module(
  USES platform/os
  PRIVATE Boost::url OpenSSL::SSL)
