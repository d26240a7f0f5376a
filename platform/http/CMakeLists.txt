add_module(COLD
  USES platform/os
  PRIVATE Boost::url OpenSSL::SSL)
