add_module(COLD USES schema platform/os)
