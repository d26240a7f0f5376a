add_module(
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json PkgConfig::YAML
  PRIVATE Boost::headers OpenSSL::Crypto PkgConfig::UTF8PROC)
