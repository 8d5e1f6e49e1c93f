#include "survey/snapshot.hpp"

#include <fmt/core.h>

#include <charconv>
#include <climits>
#include <numeric>
#include <optional>

#include "core/error.hpp"
#include "core/gzip.hpp"
#include "core/input.hpp"

namespace lanecheck {
namespace {

using Type = Snapshot::Type;

constexpr Bytes largest_archive = 256 * MiB;
constexpr std::size_t block = 512;

// The parts of a tar header.
struct Field {
  std::size_t offset;
  std::size_t size;
};
constexpr Field name_field{0, 100};
constexpr Field mode_field{100, 8};
constexpr Field size_field{124, 12};
constexpr Field checksum_field{148, 8};
constexpr Field link_field{157, 100};
constexpr Field magic_field{257, 8};
constexpr Field prefix_field{345, 155};
constexpr std::size_t type_offset = 156;
// GNU's entries that hold the next entry's name or link target, when it is too long for the header.
constexpr char long_name = 'L';
constexpr char long_link = 'K';
// POSIX has one entry for both, whose lines are "LENGTH KEY=VALUE".
constexpr char pax_header = 'x';

std::string up_to_nul(std::string_view text) { return std::string(text.substr(0, text.find('\0'))); }

std::string get(std::string_view header, Field field) {
  return up_to_nul(header.substr(field.offset, field.size));
}

void set(std::string& header, Field field, std::string_view text) {
  text.copy(&header[field.offset], field.size);
}

std::optional<Bytes> get_octal(std::string_view header, Field field) {
  const std::string digits = get(header, field);
  Bytes value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value, 8).ec != std::errc()) return {};
  return value;
}

Bytes checksum(std::string header) {
  set(header, checksum_field, std::string(checksum_field.size, ' '));
  return std::accumulate(header.begin(), header.end(), Bytes{0},
                         [](Bytes sum, unsigned char byte) { return sum + byte; });
}

void append_member(std::string& tar, char type, std::string_view name, std::string_view data,
                   std::string_view link = {}) {
  std::string header(block, '\0');
  set(header, name_field, name);
  set(header, mode_field, type == '0' ? "0000644" : "0000755");
  set(header, size_field, fmt::format("{:011o}", data.size()));
  set(header, link_field, link);
  set(header, magic_field, "ustar  ");
  header[type_offset] = type;
  set(header, checksum_field, fmt::format("{:07o}", checksum(header)));
  tar.append(header).append(data).resize(round_up(tar.size(), block));
}

std::string pax_value(std::string_view lines, std::string_view key) {
  const auto at = lines.find(key);
  const auto rest = at == std::string_view::npos ? "" : lines.substr(at + key.size(), PATH_MAX);
  return std::string(rest.substr(0, rest.find('\n')));
}

// Gives nothing unless the archive is whole.
std::optional<Snapshot> read_tar(std::string_view tar) {
  Snapshot members;
  std::string name;
  std::string link;
  while (tar.size() >= block) {
    const auto header = tar.substr(0, block);
    if (header.find_first_not_of('\0') == std::string_view::npos) return members;
    const Bytes size = get_octal(header, size_field).value_or(tar.size());
    const Bytes stride = block + round_up(size, block);
    if (get_octal(header, checksum_field) != checksum(std::string(header)) || stride > tar.size()) break;
    const auto data = tar.substr(block, size);
    tar.remove_prefix(stride);

    const char type = header[type_offset];
    if (type == long_name || type == long_link) {
      (type == long_name ? name : link) = up_to_nul(data.substr(0, PATH_MAX));
      continue;
    }
    if (type == pax_header) {
      name = pax_value(data, " path=");
      link = pax_value(data, " linkpath=");
      continue;
    }
    const std::string prefix = get(header, magic_field) == "ustar" ? get(header, prefix_field) : "";
    if (name.empty()) name = prefix + "/" + get(header, name_field);
    if (link.empty()) link = get(header, link_field);
    const fs::path path = fs::path("/" + name).lexically_normal();
    if (type == '0' || type == '\0') members.put(path, Type::file, std::string(data));
    if (type == '2') members.put(path, Type::link, link);
    if (type == '5') members.put(path.has_filename() ? path : path.parent_path(), Type::folder, "");
    name.clear();
    link.clear();
  }
  return std::nullopt;
}

}  // namespace

Snapshot Snapshot::load(const fs::path& archive) {
  auto whole = read_tar(read_binary_input(archive, largest_archive));
  if (!whole) {
    throw InputError(fmt::format("{}: neither a folder nor a whole .tar.gz snapshot", archive.string()));
  }
  const auto top = whole->names_in("/");
  if (top.size() != 1 || top[0] == "sys" || top[0] == "proc") return std::move(*whole);
  Snapshot inside;
  for (const auto& [path, entry] : whole->entries_) {
    if (path.size() > top[0].size() + 1)
      inside.put(path.substr(top[0].size() + 1), entry.type, entry.content);
  }
  return inside;
}

std::string Snapshot::packed(const std::string& folder) const {
  std::string tar;
  for (const auto& [path, entry] : entries_) {
    const std::string name = folder + path;
    if (name.size() >= name_field.size) append_member(tar, long_name, "././@LongLink", name + '\0');
    if (entry.type == Type::link && entry.content.size() >= link_field.size) {
      append_member(tar, long_link, "././@LongLink", entry.content + '\0');
    }
    if (entry.type == Type::folder) append_member(tar, '5', name, "");
    if (entry.type == Type::file) append_member(tar, '0', name, entry.content);
    if (entry.type == Type::link) append_member(tar, '2', name, "", entry.content);
  }
  tar.append(2 * block, '\0');
  return gzip(tar);
}

const Snapshot::Entry* Snapshot::find(const fs::path& path, Type type) const {
  const auto found = entries_.find(path);
  return found != entries_.end() && found->second.type == type ? &found->second : nullptr;
}

std::vector<std::string> Snapshot::names_in(const fs::path& folder) const {
  const std::string prefix = folder / "";
  std::vector<std::string> names;
  for (auto at = entries_.upper_bound(prefix); at != entries_.end() && at->first.starts_with(prefix); ++at) {
    if (at->first.find('/', prefix.size()) == std::string::npos)
      names.push_back(at->first.substr(prefix.size()));
  }
  return names;
}

void Snapshot::put(const fs::path& path, Type type, std::string content) {
  mention(path, type);
  entries_[path] = {type, std::move(content)};
}

void Snapshot::mention(const fs::path& path, Type type) {
  bool added = entries_.try_emplace(path, Entry{type, ""}).second;
  for (fs::path above = path.parent_path(); added; above = above.parent_path()) {
    added = entries_.try_emplace(above).second;
  }
}

}  // namespace lanecheck
