#include "measure/rdma/near_end.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "measure/rdma/channel.hpp"
#include "measure/rdma/messages.hpp"

namespace lanecheck {
namespace {

constexpr double knock_seconds = 3;

class Conversation {
 public:
  Conversation(const Rendezvous& rendezvous, double connecting_seconds, Tick tick)
      : rendezvous_(rendezvous),
        channel_(Socket::connect(rendezvous.meeting, connecting_seconds, std::move(tick)), rendezvous.key,
                 Channel::End::near) {}

  Answer ask(Question question) {
    question.pair = rendezvous_.meeting.pair.value().name();
    question.visitor = rendezvous_.visitor;
    channel_.send(write_message(question));
    const auto text = channel_.receive();
    if (!text) throw CellFailure(Cause::partner_lost, "the partner closed the connection");
    Answer answer;
    try {
      answer = read_answer(*text);
    } catch (const InputError& error) {
      throw CellFailure(Cause::rdma, fmt::format("the partner is not understood: {}", error.what()));
    }
    if (answer.cause == Cause::none) return answer;
    // Any other cause would be put down to a part of this machine.
    constexpr std::array shared_causes{Cause::corrupt, Cause::memlock, Cause::no_dma_buf,
                                       Cause::partner_lost};
    throw CellFailure(std::ranges::count(shared_causes, answer.cause) > 0 ? answer.cause : Cause::rdma,
                      "at the partner: " + answer.reason);
  }

 private:
  const Rendezvous& rendezvous_;
  Channel channel_;
};

class PartnerResponder final : public Responder {
 public:
  PartnerResponder(const RdmaJob& job, const std::string& memory, const Exposure& exposure, Tick tick)
      : conversation_(job.rendezvous.value(), Channel::patience_seconds, std::move(tick)),
        grant_(conversation_
                   .ask({.ask = Ask::open, .port = job.far_port, .memory = memory, .exposure = exposure})
                   .grant) {
    if (grant_.queues.size() != exposure.grant.queues.size())
      throw CellFailure(Cause::rdma, "the partner opened another number of queues");
  }

  Grant grant() const override { return grant_; }
  void fill(const Walk& walk) override { conversation_.ask({.ask = Ask::fill, .walk = walk}); }
  void prove(const Walk& walk) override { conversation_.ask({.ask = Ask::prove, .walk = walk}); }

 private:
  Conversation conversation_;
  Grant grant_;
};

}  // namespace

Offer greet_partner(const Rendezvous& rendezvous, const Tick& tick) {
  const Stopwatch clock;
  std::string last_answer = "no answer";
  const Tick tick_in_time = [&] {
    tick();
    if (clock.seconds() < rendezvous.wait_seconds) return;
    throw CellFailure(
        Cause::partner_absent,
        fmt::format("{} did not serve within {} ({})", rendezvous.meeting.pair.value().far.name(),
                    format_duration(rendezvous.wait_seconds), last_answer));
  };
  while (true) {
    try {
      return Conversation(rendezvous, knock_seconds, tick_in_time).ask({.ask = Ask::hello}).offer;
    } catch (const CellFailure& failure) {
      if (failure.cause != Cause::partner_lost) throw;
      last_answer = failure.what();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    tick_in_time();
  }
}

void leave_partner(const Rendezvous& rendezvous) {
  const Tick briefly = [clock = Stopwatch()] {
    if (clock.seconds() > 2 * knock_seconds) throw CellFailure(Cause::partner_lost, "no answer");
  };
  try {
    Conversation(rendezvous, knock_seconds, briefly).ask({.ask = Ask::goodbye});
  } catch (const CellFailure&) {  // NOLINT(bugprone-empty-catch): its cells have their results
  }
}

std::unique_ptr<Responder> respond_from_partner(const RdmaJob& job, const std::string& memory,
                                                const Exposure& exposure, Tick tick) {
  return std::make_unique<PartnerResponder>(job, memory, exposure, std::move(tick));
}

}  // namespace lanecheck
