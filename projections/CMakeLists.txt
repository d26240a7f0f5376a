add_module(
  USES mesh platform/sqlite
  PRIVATE PkgConfig::UTF8PROC)
