include(web/assets.cmake)

add_room(bridges
  SOURCES listener.cpp mcp_endpoint.cpp names.cpp route.cpp run_routes.cpp side_listener.cpp
          streams.cpp tokens.cpp
          a2a/bindings.cpp a2a/client.cpp a2a/delegate.cpp a2a/intake.cpp a2a/listing.cpp
          a2a/local.cpp a2a/older.cpp a2a/protocol.cpp a2a/remote_task.cpp a2a/roster.cpp
          a2a/tasks.cpp a2a/views.cpp
          http/client.cpp http/connection.cpp http/event_reader.cpp http/message.cpp http/reply.cpp
          http/server.cpp http/url.cpp
          mail/folders.cpp mail/letter.cpp mail/post.cpp mail/views.cpp
          web/agent.cpp web/auditor.cpp web/council.cpp web/document.cpp web/fleet.cpp
          web/overview.cpp web/page.cpp web/parts.cpp web/report.cpp web/run.cpp web/search.cpp
  PUBLIC mcp
  PRIVATE Boost::url OpenSSL::SSL)
