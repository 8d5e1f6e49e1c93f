#include "measure/rdma/messages.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "core/json.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

constexpr std::size_t longest_partner_text = 400;

void insist(bool holds, const char* what) {
  if (!holds) throw InputError(std::string("the message has a bad ") + what);
}

bool is_a_name(const std::string& name) {
  return !name.empty() && name.size() <= longest_partner_text &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789@:.+") == std::string::npos;
}

bool is_a_span(Bytes bytes) { return bytes > 0 && bytes <= largest_rdma_span && bytes % page_bytes == 0; }

void check_grant(const Grant& grant) {
  insist(!grant.queues.empty() && grant.queues.size() <= most_rdma_queues, "number of queues");
  insist(grant.mtu >= 256 && grant.mtu <= 4096 && std::has_single_bit(static_cast<unsigned>(grant.mtu)),
         "MTU");
  insist(grant.gids.size() <= 3 && std::ranges::all_of(grant.gids, is_a_name), "address");
}

void make_printable(std::string& text) { text = printable(text.substr(0, longest_partner_text)); }

}  // namespace

std::string write_message(const Question& question) { return dump_json(encode(question)); }
std::string write_message(const Answer& answer) { return dump_json(encode(answer)); }

Question read_question(std::string_view text) {
  auto question = read_json<Question>(text);
  insist(is_familiar(question.ask), "question");
  for (auto* words : {&question.pair, &question.visitor, &question.port, &question.memory})
    make_printable(*words);
  if (question.ask == Ask::open) {
    check_grant(question.exposure.grant);
    insist(is_a_span(question.exposure.bytes), "size");
  }
  if (question.ask == Ask::fill || question.ask == Ask::prove)
    insist(question.walk.fits(largest_rdma_span), "walk");
  return question;
}

Answer read_answer(std::string_view text) {
  auto answer = read_json<Answer>(text);
  insist(is_familiar(answer.cause), "cause");
  make_printable(answer.reason);
  if (!answer.grant.queues.empty()) check_grant(answer.grant);
  insist(answer.offer.size() <= most_offered, "number of ports");
  for (const OfferedPort& port : answer.offer) {
    insist(is_a_name(port.name) && port.gb_s.value_or(1) > 0 && port.memories.size() <= most_offered, "port");
    std::set<std::string> names;
    for (const OfferedMemory& memory : port.memories)
      insist(is_a_name(memory.name) && names.insert(memory.name).second && is_familiar(memory.kind) &&
                 is_a_span(memory.bytes),
             "memory");
  }
  return answer;
}

}  // namespace lanecheck
