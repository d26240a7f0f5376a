# add_room(NAME [GENERATED ...] [PUBLIC ...] [PRIVATE ...]) declares the library of one folder, made
# of every source under it but a program's main.cpp.
function(add_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" "GENERATED;PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
  add_library(${name} STATIC ${sources} ${room_GENERATED})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${room_PUBLIC} PRIVATE ${room_PRIVATE})
  if(NOT name STREQUAL schema)
    target_precompile_headers(${name} REUSE_FROM schema)
  endif()
  compile_by_folder(${name})
endfunction()

# In a unity build, the target's sources in each folder are compiled as one file. Most of a small
# file's time goes on templates that its neighbours use too. So a name that is local to a file must
# not be used for something else in the same folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
