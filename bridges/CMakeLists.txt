include(web/assets.cmake)

add_room(bridges
  PUBLIC mcp
  PRIVATE Boost::url OpenSSL::SSL)
