#include "workers/runtimes/record_tail.hpp"

#include <fstream>

namespace meshledger::workers {

void read_new_records(const Path& file, std::streamoff& offset, std::string_view word,
                      const std::function<void(const Json&)>& take) {
  if (std::error_code absent; !is_regular_file(file, absent)) return;
  std::ifstream lines{file};
  lines.seekg(offset);
  // A last line without its newline is still being written.
  for (std::string line; std::getline(lines, line) && !lines.eof();
       offset += std::ssize(line) + 1) {
    if (line.find(word) == std::string::npos) continue;
    if (const auto record = parse_javascript_json(line)) take(*record);
  }
}

}  // namespace meshledger::workers
