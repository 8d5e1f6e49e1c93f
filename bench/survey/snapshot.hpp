// A tree of files in memory, and its form as a .tar.gz. Nothing of an archive is ever unpacked to disk.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace lanecheck {

// Paths are absolute, and hold no links.
class Snapshot {
 public:
  enum class Type { folder, file, link };
  struct Entry {
    Type type = Type::folder;
    std::string content;  // of a link, its target
  };

  // The archive may have its sys/ and proc/ inside one folder. Throws InputError.
  static Snapshot load(const fs::path& archive);
  // Unpacks to a folder named lanecheck-snapshot. Throws std::system_error.
  void save(const fs::path& archive) const { write_whole_file(archive, packed("lanecheck-snapshot")); }
  // The bytes of a .tar.gz that unpacks to this folder.
  std::string packed(const std::string& folder) const;

  const Entry* find(const fs::path& path, Type type) const;
  std::vector<std::string> names_in(const fs::path& folder) const;

  // Both add the folders above. `mention` leaves an entry that is there, and adds an empty one.
  void put(const fs::path& path, Type type, std::string content);
  void mention(const fs::path& path, Type type);

 private:
  std::map<std::string, Entry> entries_;
};

}  // namespace lanecheck
