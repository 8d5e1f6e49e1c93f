#include "fleet/standing.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/codes.hpp"
#include "core/error.hpp"
#include "core/verdict.hpp"
#include "fleet/hearing.hpp"
#include "fleet/order.hpp"
#include "judge/as_built.hpp"

namespace lanecheck::fleet {
namespace {

// The runs of one machine.
class History {
 public:
  History(const std::vector<const Digest*>& runs, const Retrial& retrial)
      : runs_(runs), chronology_(runs), retrial_(retrial) {}

  bool waives(const Standing& later, const Trouble& trouble, const Digest& run) const {
    return later.trouble->waived && later.trouble->code == trouble.code &&
           std::ranges::includes(later.trouble->part_ids, trouble.part_ids) &&
           chronology_.order(*later.run, run) == Order::later;
  }

  // The contract asks for one run of its profile. A re-test or a burn beside that run takes nothing away.
  bool is_made_up_for(const Trouble& trouble, const Digest& run) const {
    if (trouble.code != codes::profile_mismatch.name || !run.expect->profile) return false;
    return std::ranges::any_of(runs_, [&](const Digest* other) {
      return !other->stop && judging::is_profile(other->rigour.whole_profile, *run.expect->profile);
    });
  }

  // The findings of the run that was re-tested stand, and say more.
  bool repeats_earlier_run(const Trouble& trouble, const Digest& run) const {
    const auto was_retested = [&](const Digest* other) { return other->run.id == run.rigour.unrepaired_run; };
    return is_retest_code(trouble.code) && std::ranges::any_of(runs_, was_retested);
  }

  // Nothing if the trouble was cleared. Several runs may each pass some of its cells.
  std::optional<std::string> why_it_stands(const Trouble& trouble, const Digest& run) {
    std::string why;
    std::vector<HeldCell> open = trouble.cells;
    for (const Digest* later : runs_) {
      const Order order = chronology_.order(*later, run);
      if (order == Order::disputed)
        why = "the clocks and the files' times disagree on which run is the later";
      if (order == Order::unknown)
        why = "neither the clocks nor the files' times tell which run is the later";
      if (order != Order::later) continue;

      const Hearing hearing(trouble, run, *later);
      why = hearing.objection_to_run();
      if (!why.empty()) continue;
      auto left = open;
      std::erase_if(left, [&](const HeldCell& held) { return hearing.objection_to(held).empty(); });
      if (!left.empty()) why = hearing.objection_to(left.front());
      if (!left.empty() && left.size() == open.size()) continue;

      if (hearing.needs_retrial()) {
        const auto& troubles = retry(*later, run);
        if (!troubles || hearing.is_among(*troubles)) {
          why = troubles ? "a later report has it too, when held to the same [expect] table"
                         : "a later report has another [expect] table, and could not be read again";
          continue;
        }
      }
      if (left.empty()) return std::nullopt;
      open = std::move(left);
    }
    return why;
  }

 private:
  using Retried = std::optional<std::vector<Trouble>>;  // nothing if the report could not be read

  const Retried& retry(const Digest& later, const Digest& earlier) {
    const auto [entry, is_new] = retried_.try_emplace({&later, earlier.rigour.table});
    try {
      if (is_new) entry->second = retrial_(later, *earlier.expect);
    } catch (const InputError&) {
      entry->second.reset();
    }
    return entry->second;
  }

  const std::vector<const Digest*>& runs_;
  Chronology chronology_;
  const Retrial& retrial_;
  std::map<std::pair<const Digest*, std::size_t>, Retried> retried_;
};

}  // namespace

std::vector<Standing> standing_troubles(const std::vector<const Digest*>& runs, const Retrial& retrial) {
  History history(runs, retrial);
  std::vector<Standing> standing;
  // The newest first, so that a trouble which keeps coming back is shown from its latest run.
  std::map<std::pair<std::string, std::vector<std::string>>, Verdict> gravest;  // by code and part
  for (const Digest* run : runs | std::views::reverse) {
    const std::size_t first = standing.size();
    for (const auto& trouble : run->troubles) {
      const auto newer = gravest.find({trouble.code, trouble.part_ids});
      if (trouble.is_note() || (newer != gravest.end() && rank_of(newer->second) <= rank_of(trouble.effect)))
        continue;
      // A waiver counts only if its own finding still stands, so that the view shows it.
      if (std::ranges::any_of(standing, [&](auto& later) { return history.waives(later, trouble, *run); }))
        continue;
      if (history.is_made_up_for(trouble, *run) || history.repeats_earlier_run(trouble, *run)) continue;
      if (auto why = history.why_it_stands(trouble, *run))
        standing.push_back({&trouble, run, std::move(*why)});
    }
    for (const auto& added : standing | std::views::drop(first))
      gravest[{added.trouble->code, added.trouble->part_ids}] = added.trouble->effect;
  }
  std::ranges::stable_sort(standing, {}, [](const Standing& one) { return rank_of(one.trouble->effect); });
  return standing;
}

}  // namespace lanecheck::fleet
