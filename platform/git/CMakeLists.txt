add_module(COLD USES platform/os)
