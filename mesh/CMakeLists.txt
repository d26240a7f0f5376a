add_module(
  USES eventlog
  NEVER platform/formats/json platform/os/process platform/os/environment nlohmann sys/socket
        schema/limits platform/limits
  PRIVATE Boost::headers)
compile_apart(core replay redaction imports)
compile_apart(runs)
compile_apart(testing revisions reviews landing)
compile_apart(fleets attempts a2a)
compile_apart(councils approvers discussions work_receipts)
