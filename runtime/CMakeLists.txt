# Each file in adapters/ is a runtime, and defines the function that has the file's name.
file(GLOB adapters CONFIGURE_DEPENDS adapters/*.cpp)
list(TRANSFORM adapters REPLACE ".*/(.*)\\.cpp" "\\1" OUTPUT_VARIABLE adapter_names)
list(JOIN adapter_names ", " adapter_names)
configure_file(adapters.hpp.in ${PROJECT_BINARY_DIR}/generated/runtime/adapters.hpp @ONLY)

add_room(runtime
  SOURCES ${adapters} attempt_folder.cpp cleaning.cpp declaration.cpp delegates.cpp
          dispatcher.cpp environment.cpp file_digest.cpp fleet_status.cpp host.cpp
          listener.cpp opencode_evidence.cpp outlook.cpp policy.cpp premade.cpp process.cpp
          process_tree.cpp refusals.cpp run_folder.cpp runtime.cpp setting.cpp steward.cpp
          testimony.cpp transcript.cpp
          gate/gate.cpp gate/views.cpp
          git/commits.cpp git/git.cpp git/paths.cpp git/repository.cpp git/worktree.cpp
          supervision/assignment.cpp supervision/capture.cpp supervision/launch.cpp
          supervision/prompt.cpp supervision/retry.cpp supervision/run.cpp
          supervision/secrets.cpp supervision/supervisor.cpp supervision/verdict.cpp
          supervision/watch.cpp
  PUBLIC inspect
  PRIVATE Boost::filesystem $<TARGET_NAME_IF_EXISTS:Boost::process> Threads::Threads)
