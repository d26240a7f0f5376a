// Tests give their processes a bare environment, and a supervisor has no standard error. So the
// options are built in, and reports go to files, which `./dev sanitize` looks for.

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "log_path=" REPORTS "/report"; }

extern "C" const char* __ubsan_default_options() {
  return "log_path=" REPORTS "/report:print_stacktrace=1";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)
