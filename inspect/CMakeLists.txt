add_room(inspect
  SOURCES agent_views.cpp discussion_view.cpp json.cpp json_views.cpp terminal.cpp text_views.cpp
          time_text.cpp unicode.cpp
          verify/anomalies.cpp verify/index_audit.cpp verify/log_audit.cpp verify/report.cpp
          verify/row_audit.cpp verify/verify.cpp
  PUBLIC projections Boost::json)
