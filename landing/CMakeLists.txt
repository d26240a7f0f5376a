add_module(COLD
  USES approvals workers
  NEVER projections)
