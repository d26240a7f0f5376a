// Tests give their processes a bare environment, and a supervisor has no standard error. So the
// options are built in, and reports go to files, which `./dev sanitize` looks for.

#include <fstream>
#include <string>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "log_path=" REPORTS "/report"; }

extern "C" const char* __ubsan_default_options() {
  return "log_path=" REPORTS "/report:print_stacktrace=1";
}

/// LeakSanitizer cannot work in a process that strace has.
extern "C" int __lsan_is_turned_off() {
  std::ifstream status{"/proc/self/status"};
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("TracerPid:")) return line.ends_with("\t0") ? 0 : 1;
  }
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)
