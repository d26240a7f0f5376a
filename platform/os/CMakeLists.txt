add_module(
  USES platform/crypto
  PRIVATE Boost::filesystem $<TARGET_NAME_IF_EXISTS:Boost::process> Threads::Threads)
