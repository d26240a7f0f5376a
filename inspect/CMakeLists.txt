add_module(
  USES projections approvals
  PRIVATE Threads::Threads)
