add_room(runtime
  SOURCES launcher.cpp local_demo.cpp process.cpp repository.cpp result_file.cpp supervisor.cpp
  PUBLIC inspect
  PRIVATE Boost::filesystem $<TARGET_NAME_IF_EXISTS:Boost::process> Threads::Threads)
