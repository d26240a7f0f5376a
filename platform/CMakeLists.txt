foreach(library IN ITEMS formats crypto os sqlite git http)
  add_subdirectory(${library})
endforeach()
