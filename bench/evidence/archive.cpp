#include "evidence/archive.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace lanecheck {
namespace {

void scrub_folder(Snapshot& snapshot, const fs::path& folder, const Scrubber& scrubber) {
  for (const auto& name : snapshot.names_in(folder)) {
    if (const auto* file = snapshot.find(folder / name, Snapshot::Type::file)) {
      snapshot.put(folder / name, Snapshot::Type::file, scrubber.scrub(file->content));
    } else {
      scrub_folder(snapshot, folder / name, scrubber);
    }
  }
}

std::string list_of(const std::vector<Exhibit>& exhibits) {
  std::string list;
  for (const auto& exhibit : exhibits) {
    list += fmt::format("{:<24}{}{}\n", exhibit.name, exhibit.source,
                        exhibit.trouble.empty() ? "" : " (" + printable(exhibit.trouble) + ")");
  }
  return list;
}

}  // namespace

std::string pack_evidence(const std::string& heading, Snapshot snapshot, std::vector<Exhibit> exhibits,
                          const Scrubber& scrubber, Bytes limit) {
  // The survey quotes logs in these. Its other files are the hardware's own, or it has scrubbed them itself.
  for (const char* folder : {"/commands", "/run", "/var"}) scrub_folder(snapshot, folder, scrubber);
  for (auto& exhibit : exhibits) {
    if (!exhibit.name.ends_with(".bin")) exhibit.bytes = scrubber.scrub(exhibit.bytes);
  }
  while (true) {
    Snapshot all = snapshot;
    for (const auto& exhibit : exhibits) {
      if (!exhibit.bytes.empty()) all.put("/" + exhibit.name, Snapshot::Type::file, exhibit.bytes);
    }
    all.put("/contents.txt", Snapshot::Type::file, heading + "\n\n" + scrubber.scrub(list_of(exhibits)));
    std::string archive = all.packed("lanecheck-evidence");
    const auto largest =
        std::ranges::max_element(exhibits, {}, [](const Exhibit& it) { return it.bytes.size(); });
    if (archive.size() <= limit || largest == exhibits.end() || largest->bytes.empty()) return archive;
    largest->bytes.clear();
    largest->trouble = "left out, to stay within " + format_bytes(limit);
  }
}

}  // namespace lanecheck
