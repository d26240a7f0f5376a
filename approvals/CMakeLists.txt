add_module(
  USES mesh platform/git
  NEVER projections)
