# Two later releases for binary/upgrade: the program's own libraries, with a higher format version
# or a higher index version.
add_library(later_main OBJECT ${PROJECT_SOURCE_DIR}/cli/main.cpp)
target_link_libraries(later_main PUBLIC cli)
target_compile_options(later_main PRIVATE -O0)

foreach(part IN ITEMS format index)
  add_executable(meshledger_later_${part} later_${part}_version.cpp)
  target_link_libraries(meshledger_later_${part} PRIVATE later_main)
  add_dependencies(unit_tests meshledger_later_${part})
endforeach()

set(indexer _ZN10meshledger4mesh7indexerEv)
target_compile_definitions(meshledger_later_index PRIVATE INDEXER_SYMBOL="${indexer}")
target_link_options(meshledger_later_index PRIVATE LINKER:--wrap=${indexer})
