// A journal as a server holds it: journal-000001.jsonl, journal-000002.jsonl, ...
#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"

namespace lanecheck {

std::string journal_piece_name(int number);
bool is_journal_piece(const fs::path& file);  // gzipped or not

// In order.
std::vector<fs::path> find_journal_pieces(const fs::path& folder);

// The pieces as one journal. Throws InputError.
std::string join_journal_pieces(const std::vector<fs::path>& pieces, Bytes limit);

}  // namespace lanecheck
