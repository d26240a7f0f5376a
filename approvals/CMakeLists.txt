add_module(COLD
  USES mesh platform/git
  NEVER projections)
