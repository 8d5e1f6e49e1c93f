// Both ends of a pair in one process: real sockets on loopback, and ports made of host memory.
#include <netinet/in.h>
#include <sys/socket.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <future>

#include "measure/rdma/channel.hpp"
#include "measure/rdma/messages.hpp"
#include "measure/rdma/near_end.hpp"
#include "measure/tests/rdma_rig.hpp"
#include "plan/offer.hpp"

namespace lanecheck {
namespace {

const Tick no_tick = [] {};

int free_port() {
  const Descriptor probe(::socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(::bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  ::getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

template <class Work>
Cause cause_of_failing(const Work& work) {
  try {
    work();
  } catch (const CellFailure& failure) {
    return failure.cause;
  }
  return Cause::none;
}

struct Couple {
  explicit Couple(const std::string& device = "sound")
      : inventory(testing::with_nic(testing::small_machine({"a"}), device)) {}

  void start_serving(double wait_seconds = 600) {
    Rendezvous own = rendezvous;
    own.wait_seconds = wait_seconds;
    serving = std::async(std::launch::async, [this, job = plan_serving(inventory, targets, own)] {
      return testing::RdmaRig(fabric).bench.measure(job, serve_partner);
    });
  }

  std::vector<PlannedCell> visit(const std::string& pattern) {
    return plan_visit(inventory, targets, testing::small_profile(), {{pattern}}, rendezvous,
                      greet_partner(rendezvous, no_tick));
  }

  Measurement part() {
    leave_partner(rendezvous);
    return serving.get();
  }

  // As a near end that knows the key, and may say anything.
  std::vector<Answer> say(std::vector<Question> questions) const {
    Channel channel(Socket::connect(rendezvous.meeting, 60, no_tick), rendezvous.key, Channel::End::near);
    std::vector<Answer> answers;
    for (Question& question : questions) {
      if (question.visitor.empty()) question.visitor = rendezvous.visitor;
      channel.send(write_message(question));
      answers.push_back(read_answer(channel.receive().value()));
    }
    return answers;
  }

  testing::HostFabric fabric;
  Inventory inventory;
  std::vector<Target> targets = find_targets(inventory, testing::small_profile());
  Rendezvous rendezvous{{RdmaPair{{"127.0.0.1"}, {"127.0.0.1", free_port()}}, true, "lo", {"nic0"}},
                        "open-sesame",
                        "run1",
                        600};
  std::future<Measurement> serving;
};

}  // namespace

TEST_CASE("a partner's DRAM and GPU are measured, and are exposed only during each test") {
  Couple couple;
  couple.start_serving();
  std::size_t most_exposed = 0;
  couple.fabric.on_open = [&](const EndpointPlan& plan) {
    const std::scoped_lock lock(couple.fabric.mutex);
    if (plan.rights == Rights::none) return;
    for (const auto& [key, other] : couple.fabric.exposed)
      most_exposed += other.rights != Rights::none ? 1 : 0;
  };
  const auto cells = couple.visit("rdma.*");
  testing::RdmaRig near(couple.fabric);
  for (const auto& planned : cells) {
    const Measurement measurement = near.measure(planned);
    INFO(planned.cell.id << ": " << measurement.reason);
    CHECK(measurement.median > 0);
  }
  CHECK(couple.part().reason == "18 tests for 127.0.0.1");
  CHECK(cells.front().cell.id == "rdma.far.read/nic0/gpu0");
  CHECK(cells.back().cell.id == "rdma.block.rand.mix/nic0/node0/64KiB/3");
  CHECK(most_exposed == 0);
  CHECK(couple.fabric.exposed.empty());
}

TEST_CASE("what goes wrong on the way to a partner has its own cause") {
  const auto [device, test, cause] =
      GENERATE(table<std::string, std::string, Cause>({{"flipping", "write", Cause::corrupt},
                                                       {"flipping", "read", Cause::corrupt},
                                                       {"lazy", "write", Cause::corrupt},
                                                       {"unplugged", "read", Cause::port_lost},
                                                       {"unanswered", "read", Cause::partner_lost}}));
  CAPTURE(device, test);
  Couple couple(device);
  couple.start_serving();
  const Measurement measurement =
      testing::RdmaRig(couple.fabric).measure(couple.visit("rdma.far." + test + "/*/node0").at(0));
  CHECK(measurement.cause == cause);
  CHECK(measurement.reason.starts_with("at the partner") == (test == "write"));
  CHECK(couple.part().status == Status::ok);
}

TEST_CASE("each end gives up on a partner that never comes, or never says goodbye") {
  Couple couple;
  couple.rendezvous.wait_seconds = 0.3;
  CHECK(cause_of_failing([&] { couple.visit("*"); }) == Cause::partner_absent);
  couple.start_serving(0.3);
  CHECK(couple.serving.get().cause == Cause::partner_absent);

  couple.rendezvous.wait_seconds = 600;
  couple.start_serving(4);
  const auto cells = couple.visit("rdma.far.read");
  CHECK(couple.serving.get().cause == Cause::partner_lost);
  CHECK(testing::RdmaRig(couple.fabric).measure(cells.at(0)).cause == Cause::partner_lost);
}

TEST_CASE("a stranger gets nothing, and does not end the wait for the partner") {
  Couple couple;
  couple.start_serving();
  Rendezvous stranger = couple.rendezvous;
  stranger.key += "!";
  CHECK(cause_of_failing([&] { greet_partner(stranger, no_tick); }) == Cause::wrong_key);
  for (const std::string& noise :
       {std::string(100, 'x'), "lanecheck rdma 1" + std::string(32, 'x') + "99999999"})
    Socket::connect(couple.rendezvous.meeting, 60, no_tick).send(noise, 60);
  CHECK(couple.say({{.ask = Ask::hello, .pair = "another pair"}})[0].offer.empty());

  CHECK(!couple.visit("rdma.far.read").empty());
  CHECK(couple.say({{.ask = Ask::goodbye, .visitor = "run2"}})[0].cause == Cause::partner_lost);
  CHECK(couple.part().status == Status::ok);
}

TEST_CASE("even with the key, nothing beyond the offer can be reached") {
  Couple couple;
  couple.start_serving();
  couple.visit("*");
  const Question open{
      .ask = Ask::open, .port = "nic0", .memory = "node0", .exposure = {{.mtu = 4096, .queues = {1}}, MiB}};
  const Question fill{.ask = Ask::fill, .walk = {.block_bytes = 256, .blocks = 4096, .turns = 4096}};
  CHECK(couple.say({open, fill}).back().cause == Cause::none);
  CHECK(couple.say({fill}).back().cause == Cause::rdma);

  const std::vector<std::function<void(Question&, Question&)>> changes{
      [](Question& it, Question&) { it.memory = "node1"; },
      [](Question& it, Question&) { it.port = "nic1"; },
      [](Question& it, Question&) { it.exposure.bytes = 2 * MiB; },
      [](Question& it, Question&) { it.exposure.grant.queues.resize(65); },
      [](Question&, Question& it) { it.walk.blocks = 4097; },
      [](Question&, Question& it) { it.walk.turns = 4097; },
      [](Question&, Question& it) { it.walk.block_bytes = Bytes{1} << 62; }};
  for (std::size_t i = 0; i < changes.size(); ++i) {
    CAPTURE(i);
    std::vector questions{open, fill};
    changes[i](questions[0], questions[1]);
    if (i < 4) questions.pop_back();
    CHECK(couple.say(questions).back().cause == Cause::rdma);
  }
  CHECK(couple.part().status == Status::ok);
}

TEST_CASE("the key does not travel, and a message cannot be played again") {
  const auto socket_pair = [] {
    std::array<int, 2> ends{};
    REQUIRE(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    return std::pair(Socket(Descriptor(ends[0]), no_tick), Socket(Descriptor(ends[1]), no_tick));
  };
  auto [near_socket, beside_near] = socket_pair();
  auto [far_socket, beside_far] = socket_pair();
  auto far = std::async(
      [&socket = far_socket] { return Channel(std::move(socket), "open-sesame", Channel::End::far); });
  beside_near.send(beside_far.receive(48, 60).value(), 60);
  Channel(std::move(near_socket), "open-sesame", Channel::End::near).send("hello");
  const std::string heard = beside_near.receive(48 + 8 + 32 + 5, 60).value();
  CHECK(heard.find("open-sesame") == std::string::npos);

  beside_far.send(heard + heard.substr(48), 60);
  Channel listening = far.get();
  CHECK(listening.receive() == "hello");
  CHECK(cause_of_failing([&] { listening.receive(); }) == Cause::wrong_key);

  auto [later_socket, beside_later] = socket_pair();
  beside_later.send(heard, 60);
  Channel later(std::move(later_socket), "open-sesame", Channel::End::far);
  CHECK(cause_of_failing([&] { later.receive(); }) == Cause::wrong_key);
}

}  // namespace lanecheck
