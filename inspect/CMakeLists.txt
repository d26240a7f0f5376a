add_module(
  USES projections approvals
  PRIVATE Threads::Threads)
compile_apart(views)
compile_apart(attribution)
