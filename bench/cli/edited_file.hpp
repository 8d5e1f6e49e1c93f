// A user's text file that a command changes in place.
#pragma once

#include <string>

#include "core/files.hpp"

namespace lanecheck {

// Everything here throws InputError.
class EditedFile {
 public:
  // The file need not exist yet.
  EditedFile(const fs::path& path, Bytes limit);

  const std::string& text() const { return text_; }

  // The file changes whole or not at all, is UTF-8, and keeps its owner, permissions and any CRLF. Gives the
  // path of a copy of what it held, under earlier/ beside it; empty if it held nothing.
  fs::path replace(const std::string& text) const;

 private:
  fs::path path_;  // with links followed
  bool exists_ = false;
  std::string text_;
};

}  // namespace lanecheck
