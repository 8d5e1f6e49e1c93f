// What the two ends of a pair say to each other, as JSON. The near end asks, and the far end answers.
#pragma once

#include <string>
#include <string_view>

#include "measure/rdma/responder.hpp"

namespace lanecheck {

// `hello` and `goodbye` each take a connection. So does a test: `open`, then `fill` and `prove` for each
// pass.
LANECHECK_ENUM(Ask, hello, open, fill, prove, goodbye)

struct Question {
  Ask ask = Ask::hello;
  std::string pair;
  std::string visitor;
  std::string port;
  std::string memory;
  Exposure exposure;
  Walk walk;
  LANECHECK_FIELDS(ask, pair, visitor, port, memory, exposure, walk)
};

struct Answer {
  Cause cause = Cause::none;  // `partner_lost`: it is waiting for, or serving, somebody else
  std::string reason;
  Offer offer;
  Grant grant;
  LANECHECK_FIELDS(cause, reason, offer, grant)
};

std::string write_message(const Question& question);
std::string write_message(const Answer& answer);
// These throw InputError for anything out of bounds. Names are fit for a cell's id, and texts are printable.
Question read_question(std::string_view text);
Answer read_answer(std::string_view text);

}  // namespace lanecheck
