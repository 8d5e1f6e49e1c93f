// Files for unit tests.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/files.hpp"

namespace lanecheck::testing {

inline fs::path repository() { return LANECHECK_REPOSITORY; }

// A file of the real machines' dumps, which are not ours to ship. Skips the test where they are absent.
inline fs::path shared_file(const fs::path& relative) {
  const char* chosen = std::getenv("LANECHECK_SHARED");
  const fs::path folder = chosen != nullptr ? fs::path(chosen) : repository().parent_path() / "shared";
  if (!fs::exists(folder / relative)) SKIP("there is no " << (folder / relative).string());
  return folder / relative;
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = fs::temp_directory_path() / "lanecheck-test-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) throw_errno("cannot make " + name);
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

  // Makes the folders above it too.
  fs::path write(const fs::path& relative, std::string_view content) const {
    fs::path file = path_ / relative;
    fs::create_directories(file.parent_path());
    std::FILE* stream = std::fopen(file.c_str(), "we");
    if (stream == nullptr) throw_errno("cannot write " + file.string());
    std::fwrite(content.data(), 1, content.size(), stream);
    std::fclose(stream);
    return file;
  }

 private:
  fs::path path_;
};

}  // namespace lanecheck::testing
