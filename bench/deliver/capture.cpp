#include "deliver/capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "deliver/dump.hpp"
#include "deliver/encoding.hpp"

namespace lanecheck {
namespace {

// How many lines of other text may come between the two halves of a broken line.
constexpr std::size_t longest_interruption = 8;

// Lines of printable ASCII, without terminal escape sequences, and none of them empty.
std::string clean(std::string_view log) {
  enum class In { text, escape, sequence } state = In::text;
  std::string text;
  for (const char c : log) {
    if (c == '\n' || c == '\r') {
      if (!text.empty() && text.back() != '\n') text += '\n';
      state = In::text;
    } else if (c == '\x1b') {
      state = In::escape;
    } else if (c < ' ' || c > '~') {
      continue;
    } else if (state == In::escape && (c == '[' || c == '(')) {
      state = In::sequence;
    } else if (state == In::sequence) {
      if (c >= '@') state = In::text;
    } else {
      // After a lone escape, which may be line noise, the next character stays.
      text += c;
      state = In::text;
    }
  }
  return text;
}

class Collector {
 public:
  bool take(std::string_view text) {
    auto line = parse_dump_line(text);
    if (!line) return false;
    const auto [position, is_new] = positions_.try_emplace({line->id, line->total}, dumps_.size());
    if (is_new) dumps_.push_back({.id = line->id, .total = line->total});
    dumps_[position->second].lines.try_emplace(line->number, std::move(line->bytes));
    lengths_.insert(dump_line_length(line->total));
    return true;
  }

  // A kernel message or a terminal's margin cut a line in two. Nothing marks the cut, so each place is
  // tried against the line's checksum.
  bool take_halves(std::string_view start, std::string_view end) {
    for (const std::size_t length : std::set(lengths_)) {
      for (std::size_t cut = length - std::min(end.size(), length - 1);
           cut <= std::min(start.size(), length - 1); ++cut) {
        if (take(std::string(start.substr(0, cut)).append(end.substr(end.size() - (length - cut)))))
          return true;
      }
    }
    return false;
  }

  bool lacks_lines() const {
    return std::ranges::any_of(dumps_,
                               [](const Pieces& dump) { return std::ssize(dump.lines) < dump.total; });
  }

  std::vector<CapturedDump> assemble() const {
    std::vector<CapturedDump> captured(dumps_.size());
    std::ranges::transform(dumps_, captured.begin(), assemble_one);
    return captured;
  }

 private:
  struct Pieces {
    std::string id;
    int total = 0;
    std::map<int, std::string> lines;
  };

  static CapturedDump assemble_one(const Pieces& pieces) {
    std::vector<std::string> gaps;
    int next = 1;
    const auto skip_to = [&](int number) {
      if (number > next)
        gaps.push_back(number == next + 1 ? std::to_string(next) : fmt::format("{}-{}", next, number - 1));
      next = number + 1;
    };
    std::string packed;
    for (const auto& [number, bytes] : pieces.lines) {
      skip_to(number);
      packed += bytes;
    }
    skip_to(pieces.total + 1);

    CapturedDump dump{.id = printable(pieces.id),
                      .lines = pieces.total,
                      .lines_found = static_cast<int>(pieces.lines.size()),
                      .missing = join(gaps, ",")};
    try {
      if (gaps.empty()) dump.report_json = gunzip(packed, largest_report);
    } catch (const InputError& error) {
      dump.damage = error.what();
    }
    return dump;
  }

  std::vector<Pieces> dumps_;
  std::map<std::pair<std::string, int>, std::size_t> positions_;
  std::set<std::size_t> lengths_;
};

void mend(Collector& collector, const std::vector<std::string_view>& lines, const std::vector<bool>& whole) {
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (whole[i]) continue;
    const auto marker = lines[i].find(dump_marker);
    if (marker == std::string_view::npos) {
      collector.take_halves(dump_marker, lines[i]);  // the cut may be inside the marker
      continue;
    }
    // A space on either side of the cut may have been trimmed.
    const std::string start = std::string(lines[i].substr(marker)) + " ";
    for (std::size_t later = i; later < std::min(i + longest_interruption + 2, lines.size()) && !whole[later];
         ++later) {
      if (collector.take_halves(start, " " + std::string(trim(lines[later])))) break;
    }
  }
}

}  // namespace

Capture read_capture(std::string_view log) {
  const std::string text = clean(log);
  const auto lines = split(text, '\n');
  std::vector<bool> whole(lines.size());
  Collector collector;
  Capture capture;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto line = lines[i];
    for (auto at = line.find(dump_marker); at != std::string_view::npos;
         at = line.find(dump_marker, at + 1)) {
      if (collector.take(line.substr(at))) whole[i] = true;
    }
    if (whole[i]) {
      capture.unfinished_cell.clear();
    } else if (const auto at = line.find(cell_start_marker); at != std::string_view::npos) {
      auto id = line.substr(at + cell_start_marker.size());
      id = id.substr(0, id.find(' '));
      if (id.find('/') != std::string_view::npos) capture.unfinished_cell = id;
    }
  }
  if (collector.lacks_lines()) mend(collector, lines, whole);
  capture.dumps = collector.assemble();
  return capture;
}

}  // namespace lanecheck
