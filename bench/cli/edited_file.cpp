#include "cli/edited_file.hpp"

#include <sys/stat.h>

#include <tuple>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/typed_text.hpp"
#include "deliver/output_folder.hpp"

namespace lanecheck {
namespace {

// The file may hold a token, so nobody else can read it until it has the model's permissions. FAT has none,
// and refuses both calls.
void write_file_like(const fs::path& path, std::string_view bytes, const struct stat& model) {
  const mode_t mask = ::umask(S_IRWXG | S_IRWXO);
  write_whole_file(path, bytes);
  ::umask(mask);
  if (::chown(path.c_str(), model.st_uid, model.st_gid) != 0)
    std::ignore = ::chown(path.c_str(), ::geteuid(), model.st_gid);
  ::chmod(path.c_str(), model.st_mode & ACCESSPERMS);
}

}  // namespace

EditedFile::EditedFile(const fs::path& path, Bytes limit) : path_(path), exists_(is_taken(path)) {
  if (!exists_) return;
  std::error_code error;
  path_ = fs::canonical(path, error);
  if (!fs::is_regular_file(path_, error)) throw InputError(path.string() + " is not an ordinary file");
  if (::access(path_.c_str(), W_OK) != 0) throw InputError(path.string() + " is read-only");
  text_ = read_input(path, limit);
}

fs::path EditedFile::replace(const std::string& text) const {
  try {
    if (!exists_) {
      write_whole_file(path_, text);
      return {};
    }
    struct stat status{};
    const auto old = try_read(path_);
    if (!old || ::stat(path_.c_str(), &status) != 0) throw_errno("cannot read " + path_.string());
    fs::path copy;
    if (!old->empty()) {
      copy = make_new_folder(path_.parent_path() / "earlier", "settings") / path_.filename();
      write_file_like(copy, *old, status);
      flush_folders(copy.parent_path());
    }
    write_file_like(path_, old->find("\r\n") == std::string::npos ? text : replace_all(text, "\n", "\r\n"),
                    status);
    return copy;
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

}  // namespace lanecheck
