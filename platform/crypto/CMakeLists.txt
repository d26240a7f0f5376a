add_module(
  USES platform/formats
  PRIVATE OpenSSL::Crypto)
