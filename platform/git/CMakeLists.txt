add_module(USES platform/os)
