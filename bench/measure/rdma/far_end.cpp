// Serves one near end, one test at a time, and ends by itself.
#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "measure/cells/cells.hpp"
#include "measure/rdma/channel.hpp"
#include "measure/rdma/messages.hpp"
#include "measure/workbench.hpp"

namespace lanecheck {
namespace {

constexpr double longest_pause_seconds = 60;  // between a near end's tests

class FarEnd {
 public:
  FarEnd(Workbench& bench, const Job& job)
      : bench_(bench),
        job_(job),
        served_(job.rdma.value().served),
        rendezvous_(job.rdma.value().rendezvous.value()) {}

  Measurement serve() {
    const Socket door = Socket::listen(rendezvous_.meeting, [this] { bench_.beat(); });
    while (!has_left_) {
      const double limit =
          visitor_ ? std::min(longest_pause_seconds, rendezvous_.wait_seconds) : rendezvous_.wait_seconds;
      if (unheard_.seconds() >= limit) give_up(limit);
      if (auto socket = door.accept(limit - unheard_.seconds())) converse(std::move(*socket));
      bench_.beat();
    }
    return no_figure(Status::ok, Cause::none,
                     fmt::format("{} for {}", count_of(tests_, "test"), near_name()));
  }

 private:
  std::string near_name() const {
    return rendezvous_.meeting.pair ? rendezvous_.meeting.pair->near.name() : "a partner";
  }

  [[noreturn]] void give_up(double seconds) const {
    const std::string time = format_duration(seconds);
    if (visitor_)
      throw CellFailure(Cause::partner_lost, fmt::format("{} fell silent for {}, after {}", near_name(), time,
                                                         count_of(tests_, "test")));
    if (met_another_key_)
      throw CellFailure(Cause::wrong_key, fmt::format("whoever came within {} had another rdma.key", time));
    throw CellFailure(Cause::partner_absent, fmt::format("{} did not come within {}", near_name(), time));
  }

  // A stranger can end nothing but its own connection.
  void converse(Socket socket) {
    try {
      Channel channel(std::move(socket), rendezvous_.key, Channel::End::far);
      while (const auto text = channel.receive()) {
        const Answer answer = answer_to(*text);
        channel.send(write_message(answer));
        bench_.beat();
        if (!responder_ || answer.cause != Cause::none) break;
      }
    } catch (const CellFailure& failure) {
      met_another_key_ = met_another_key_ || failure.cause == Cause::wrong_key;
    }
    responder_.reset();
  }

  Answer answer_to(std::string_view text) {
    try {
      const Question question = read_question(text);
      if (!admits(question)) return {Cause::partner_lost, "it is waiting for, or serving, another partner"};
      Answer answer = carry_out(question);
      unheard_ = {};
      return answer;
    } catch (const InputError& error) {
      return {Cause::rdma, error.what()};
    } catch (const CellFailure& failure) {
      return {failure.cause, failure.what()};
    }
  }

  bool admits(const Question& question) {
    const auto& pair = rendezvous_.meeting.pair;
    if (!visitor_ && question.ask == Ask::hello && (!pair || question.pair == pair->name()))
      visitor_ = question.visitor;
    if (visitor_ == question.visitor) unheard_ = {};
    return visitor_ == question.visitor;
  }

  Answer carry_out(const Question& question) {
    if (question.ask == Ask::hello) return {.offer = transformed(served_, &ServedPort::offer)};
    if (question.ask == Ask::open) return {.grant = open(question)};
    if (question.ask == Ask::goodbye) {
      has_left_ = true;
      return {};
    }
    if (!responder_ || !question.walk.fits(open_bytes_)) throw InputError("the walk leaves the open buffer");
    question.ask == Ask::fill ? responder_->fill(question.walk) : responder_->prove(question.walk);
    return {};
  }

  Grant open(const Question& question) {
    responder_.reset();
    const auto port =
        std::ranges::find(served_, question.port, [](const ServedPort& it) { return it.offer.name; });
    if (port == served_.end()) throw InputError("that port is not offered");
    const auto memory = std::ranges::find(port->offer.memories, question.memory, &OfferedMemory::name);
    if (memory == port->offer.memories.end() || question.exposure.bytes > memory->bytes)
      throw InputError("that memory is not offered");

    if (std::exchange(last_memory_, memory->name) != memory->name) bench_.release_buffers();
    const auto target = std::ranges::find(job_.memories, memory->name, &Target::name);
    responder_ = target != job_.memories.end()
                     ? respond_from(bench_, port->port, *target, question.exposure)
                     : respond_from_gpu(bench_, port->port, port->gpu_address, question.exposure);
    open_bytes_ = question.exposure.bytes;
    ++tests_;
    return responder_->grant();
  }

  Workbench& bench_;
  const Job& job_;
  const std::vector<ServedPort>& served_;
  const Rendezvous& rendezvous_;
  Stopwatch unheard_;  // since the wait began, or since the visitor last spoke
  std::optional<std::string> visitor_;
  bool met_another_key_ = false;
  bool has_left_ = false;
  std::unique_ptr<Responder> responder_;
  Bytes open_bytes_ = 0;
  std::string last_memory_;
  std::size_t tests_ = 0;
};

}  // namespace

Measurement serve_partner(Workbench& bench, const Job& job) { return FarEnd(bench, job).serve(); }

}  // namespace lanecheck
