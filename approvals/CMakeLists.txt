add_module(COLD
  USES mesh settings platform/git
  NEVER projections)
