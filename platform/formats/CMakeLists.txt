add_module(
  PUBLIC fmt::fmt Boost::json PkgConfig::YAML
  PRIVATE OpenSSL::Crypto PkgConfig::UTF8PROC)
