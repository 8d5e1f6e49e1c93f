#include "deliver/journal_pieces.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/input.hpp"
#include "core/text.hpp"

namespace lanecheck {

std::string journal_piece_name(int number) { return fmt::format("journal-{:06}.jsonl", number); }

bool is_journal_piece(const fs::path& file) {
  return glob_matches("journal-[0-9]*.jsonl", file.extension() == ".gz" ? file.stem() : file.filename());
}

std::vector<fs::path> find_journal_pieces(const fs::path& folder) {
  std::vector<fs::path> pieces;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (is_journal_piece(entry->path())) pieces.push_back(entry->path());
  }
  std::ranges::sort(pieces);
  return pieces;
}

std::string join_journal_pieces(const std::vector<fs::path>& pieces, Bytes limit) {
  std::string journal;
  // The line end keeps a piece that was cut short from spoiling the next.
  for (const auto& piece : pieces)
    journal += read_input(piece, limit - std::min(journal.size(), limit)) + "\n";
  return journal;
}

}  // namespace lanecheck
