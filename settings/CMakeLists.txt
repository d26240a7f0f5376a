add_module(USES schema platform/os)
