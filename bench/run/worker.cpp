#include "run/worker.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "core/report_json.hpp"
#include "measure/cells/cells.hpp"
#include "measure/workbench.hpp"
#include "plan/battery.hpp"
#include "plan/offer.hpp"

namespace lanecheck {
namespace {

// Any other request is a Job, and any other reply a Measurement.
constexpr std::string_view release_request = "release";
constexpr std::string_view under_load_notice = "load";
constexpr std::string_view idle_notice = "idle";
constexpr std::string_view opening_notice = "opening";
constexpr std::string_view opened_notice = "opened";
constexpr std::string_view beat_notice = "beat ";  // and a list of rates

constexpr double release_seconds = 30;
constexpr double frozen_seconds = 5;
constexpr double least_seconds_between_beats = 0.1;

// A dead peer shows at the next read.
void send_line(int socket, std::string_view text) {
  const std::string line = std::string(text) + "\n";
  for (std::string_view rest = line; !rest.empty();) {
    const auto count = ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
  }
}

// False when the other side has gone.
bool receive_more(int socket, std::string& received) {
  std::array<char, 16 * KiB> chunk{};
  const auto count = ::read(socket, chunk.data(), chunk.size());
  if (count > 0) received.append(chunk.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<std::string> take_line(std::string& received) {
  const auto end = received.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line = received.substr(0, end);
  received.erase(0, end + 1);
  return line;
}

Measurement answer(Workbench& bench, const std::string& request) {
  if (request == release_request) {
    bench.release_buffers();
    return no_figure(Status::ok, Cause::none, "");
  }
  const auto job = decode<Job>(parse_json(request));
  // CUDA reads this once, at its first call.
  if (!job.gpu_addresses.empty() && !job.visible_gpus.empty())
    ::setenv("CUDA_VISIBLE_DEVICES", job.visible_gpus.c_str(), 1);
  if (job.cell.test == probe_test) return bench.measure(job, gpu_probe);
  if (job.cell.test == serving_test) return bench.measure(job, serve_partner);
  const auto test = std::ranges::find(battery(), job.cell.test, &Test::name);
  if (test == battery().end())
    return no_figure(Status::error, Cause::system, "there is no test " + job.cell.test);
  return bench.measure(job, test->measure);
}

}  // namespace

void serve_as_worker(std::unique_ptr<Gpus> gpus) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // If memory runs out after all, the kernel is to take this process and no other.
  if (const Descriptor score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)); score) {
    std::ignore = ::write(score.get(), "1000", 4);
  }
  Workbench bench(
      std::move(gpus),
      [](bool under_load) { send_line(STDIN_FILENO, under_load ? under_load_notice : idle_notice); },
      [](bool opening) { send_line(STDIN_FILENO, opening ? opening_notice : opened_notice); },
      [last = Stopwatch()](const std::vector<double>& tflop_s) mutable {
        if (tflop_s.empty() && last.seconds() < least_seconds_between_beats) return;
        last = {};
        send_line(STDIN_FILENO, std::string(beat_notice) + dump_json(encode(tflop_s)));
      });
  for (std::string received; receive_more(STDIN_FILENO, received);) {
    while (const auto request = take_line(received))
      send_line(STDIN_FILENO, to_json_line(answer(bench, *request)));
  }
  ::_exit(0);  // the kernel frees contexts and buffers faster than destructors would
}

void Worker::start() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_errno("cannot make a socket");
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  received_.clear();
  visible_gpus_.clear();
  process_.emplace(command_, theirs.get(), STDERR_FILENO, -1);
}

void Worker::stop() { process_.reset(); }

bool Worker::heed_notice(std::string_view line, const WorkerEvents& events) {
  if (line == opening_notice) {
    opening_.emplace();
  } else if (line == opened_notice) {
    opening_seconds_ += std::exchange(opening_, std::nullopt).value_or(Stopwatch()).seconds();
  } else if (line == under_load_notice || line == idle_notice) {
    events.load_changed(line == under_load_notice);
  } else if (line.starts_with(beat_notice)) {
    const auto rates = read_json<std::vector<double>>(line.substr(beat_notice.size()));
    if (!rates.empty()) events.rates(rates);
  } else {
    return false;
  }
  silence_ = {};
  return true;
}

std::optional<std::string> Worker::overdue(double seconds, double deadline_seconds) const {
  if (opening_) {
    if (opening_->seconds() >= opening_limit_)
      return fmt::format("CUDA did not start within {:g} s", opening_limit_);
  } else if (heartbeat_seconds_ > 0) {
    if (silence_.seconds() >= heartbeat_seconds_)
      return fmt::format("it made no progress for {:g} s, {:.0f} s after it began", heartbeat_seconds_,
                         seconds - heartbeat_seconds_);
  } else if (seconds - opening_seconds_ >= deadline_seconds) {
    return fmt::format("it did not end within {:g} s", deadline_seconds);
  }
  return std::nullopt;
}

Measurement Worker::ask(const std::string& request, double deadline_seconds, const WorkerEvents& events) {
  opening_.reset();
  opening_seconds_ = 0;
  send_line(socket_.get(), request);
  silence_ = {};
  for (const Stopwatch clock;;) {
    const Stopwatch turn;
    pollfd waiting{socket_.get(), POLLIN, 0};
    if (::poll(&waiting, 1, 100) > 0 && !receive_more(socket_.get(), received_)) {
      const auto status = process_.value().wait(release_seconds);
      return no_figure(Status::error, Cause::crash,
                       "the worker " + (status ? describe_ending(*status) : "is stuck exiting"));
    }
    while (const auto line = take_line(received_)) {
      if (!heed_notice(*line, events)) return from_json_line<Measurement>(*line);
    }
    if (events.should_stop())
      return no_figure(Status::skipped, Cause::interrupted, "the run was stopped during this cell");
    // A silence while this process was frozen too says nothing of the hardware.
    if (turn.seconds() > frozen_seconds) silence_ = {};
    if (const auto reason = overdue(clock.seconds(), deadline_seconds))
      return no_figure(Status::timeout, Cause::hang, *reason);
  }
}

Measurement Worker::measure(const Job& job, double deadline_seconds, const WorkerEvents& events) {
  const Stopwatch clock;
  Measurement measurement;
  try {
    const bool uses_gpus = !job.gpu_addresses.empty();
    if (uses_gpus && !visible_gpus_.empty() && job.visible_gpus != visible_gpus_) stop();
    if (!process_) start();
    if (uses_gpus) visible_gpus_ = job.visible_gpus;
    heartbeat_seconds_ = job.heartbeat_seconds;
    measurement = ask(dump_json(encode(job)), deadline_seconds, events);
  } catch (const std::exception& error) {
    measurement = no_figure(Status::error, Cause::crash, fmt::format("the worker failed: {}", error.what()));
  }
  // A CUDA error can stick to the context.
  constexpr std::array ends_the_worker{Cause::crash, Cause::hang, Cause::interrupted, Cause::cuda};
  if (std::ranges::count(ends_the_worker, measurement.cause) > 0) stop();
  measurement.seconds = std::round((clock.seconds() - opening_seconds_) * 1e3) / 1e3;
  return measurement;
}

void Worker::release_memory() {
  heartbeat_seconds_ = 0;
  if (process_ && ask(std::string(release_request), release_seconds, {}).status != Status::ok) stop();
}

}  // namespace lanecheck
