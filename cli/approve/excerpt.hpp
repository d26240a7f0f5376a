#pragma once

#include <string>
#include <string_view>

namespace meshledger::cli {

/// As much of a patch as a terminal can take, in whole lines, and then the files that are left.
/// Lines that differ in any byte look different.
class Excerpt {
 public:
  void add(std::string_view line);

  const std::string& text() const { return text_; }
  /// What its marks mean, if it has any, and what it leaves out.
  std::string notes() const;

 private:
  std::string text_;
  std::size_t lines_ = 0;
  bool has_marks_ = false;
  /// The one that the next line is in, unless it is among the hidden ones already.
  std::string file_;
  std::size_t hidden_lines_ = 0;
  std::string hidden_files_;
};

}  // namespace meshledger::cli
