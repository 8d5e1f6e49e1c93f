// Reliable connections through libibverbs.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "core/files.hpp"
#include "core/text.hpp"
#include "measure/pattern.hpp"
#include "measure/rdma/nics.hpp"
#include "measure/rdma/verbs_library.hpp"

namespace lanecheck {
namespace {

template <class T>
using Owned = std::unique_ptr<T, int (*)(T*)>;

constexpr int most_gids = 64;
struct Persistence {
  std::uint8_t timeout;  // for an acknowledgement: 4.096 us times 2 to this power
  std::uint8_t retries;
};

constexpr Persistence of_hardware{14, 7};  // perftest's
// With 7, Soft-RoCE retries for ever. Linux 6.12 frees such a queue after 50 s all the same, and then panics.
constexpr Persistence of_software{19, 6};

// In order of preference. Both ends must use one that they both have.
enum class GidFamily { ipv4, routed_ipv6, link_local };

GidFamily family_of(const std::string& gid) {
  if (gid.starts_with("::ffff:")) return GidFamily::ipv4;
  return gid.starts_with("fe80:") ? GidFamily::link_local : GidFamily::routed_ipv6;
}

[[noreturn]] void fail_in_verbs(const std::string& doing, int error) {
  rlimit locked{};
  ::getrlimit(RLIMIT_MEMLOCK, &locked);
  if ((error == ENOMEM || error == EPERM) && locked.rlim_cur < 4 * largest_rdma_span) {
    throw CellFailure(Cause::memlock,
                      fmt::format("cannot {}: locked memory is limited to {}, and it takes up to {}", doing,
                                  format_bytes(locked.rlim_cur), format_bytes(4 * largest_rdma_span)));
  }
  throw CellFailure(Cause::rdma, fmt::format("cannot {}: {}", doing, std::generic_category().message(error)));
}

template <class T>
Owned<T> own(T* made, int (*destroy)(T*), const char* doing) {
  if (made == nullptr) fail_in_verbs(doing, errno);
  return {made, destroy};
}

Owned<ibv_context> open_device(const VerbsLibrary& verbs, const std::string& name) {
  int count = 0;
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list(verbs.get_device_list(&count),
                                                                  verbs.free_device_list);
  for (ibv_device* device : std::span(list.get(), list ? static_cast<std::size_t>(count) : 0)) {
    if (name != device->name) continue;
    if (ibv_context* context = verbs.open_device(device)) return {context, verbs.close_device};
    throw CellFailure(Cause::no_verbs,
                      fmt::format("cannot open {}: {}", name, std::generic_category().message(errno)));
  }
  throw CellFailure(Cause::no_verbs, fmt::format("libibverbs finds no provider or device file for {}", name));
}

class VerbsEndpoint final : public Endpoint {
 public:
  explicit VerbsEndpoint(const EndpointPlan& plan)
      : plan_(plan),
        port_(static_cast<std::uint8_t>(plan.port.number)),
        context_(open_device(verbs_, plan.port.device)),
        domain_(own(verbs_.alloc_pd(context_.get()), verbs_.dealloc_pd, "make a protection domain")),
        region_(register_memory()) {
    const ibv_port_attr port = query_port();
    if (port.state != IBV_PORT_ACTIVE)
      throw CellFailure(Cause::port_inactive, plan.port.device + " has no link");
    ibv_device_attr device{};
    if (const int error = verbs_.query_device(context_.get(), &device)) fail_in_verbs("query the NIC", error);
    is_ethernet_ = port.link_layer == IBV_LINK_LAYER_ETHERNET;
    grant_ = {.lid = port.lid,
              .mtu = 128 << port.active_mtu,
              .reads_in_flight = static_cast<std::uint8_t>(
                  std::min({device.max_qp_rd_atom, device.max_qp_init_rd_atom, 128})),
              .first_packet = static_cast<std::uint32_t>(pattern_word(Pattern::fresh().start) & 0xffffff),
              .address = reinterpret_cast<std::uint64_t>(plan.memory.data()),
              .key = region_->rkey};
    find_gids(is_ethernet_ ? std::min(port.gid_tbl_len, most_gids) : 1);
    while (queues_.size() < plan.queues) add_queue();
  }

  // A queue that is still retrying takes long to destroy.
  ~VerbsEndpoint() override {
    ibv_qp_attr stopped{.qp_state = IBV_QPS_ERR};
    for (const Queue& queue : queues_) verbs_.modify_qp(queue.pair.get(), &stopped, IBV_QP_STATE);
  }

  Grant grant() const override { return grant_; }

  void connect(const Grant& other) override {
    other_ = other;
    const auto reads = std::min(grant_.reads_in_flight, other.reads_in_flight);
    const Persistence persistence = fs::exists(device_folder() / "parent") ? of_software : of_hardware;
    ibv_qp_attr to{.path_mtu = static_cast<ibv_mtu>(
                       std::countr_zero(static_cast<unsigned>(std::min(grant_.mtu, other.mtu) / 128))),
                   .rq_psn = other.first_packet,
                   .sq_psn = grant_.first_packet,
                   .ah_attr = path_to(other),
                   .max_rd_atomic = reads,
                   .max_dest_rd_atomic = reads,
                   .min_rnr_timer = 12,
                   .timeout = persistence.timeout,
                   .retry_cnt = persistence.retries};
    for (std::size_t i = 0; i < queues_.size(); ++i) {
      to.dest_qp_num = other.queues.at(i);
      move(queues_[i], IBV_QPS_RTR, to,
           IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
               IBV_QP_MIN_RNR_TIMER);
      move(queues_[i], IBV_QPS_RTS, to,
           IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
    }
  }

  void post(std::size_t queue, const Transfer& transfer) override {
    std::array<ibv_sge, 2> pieces{};
    std::array<ibv_send_wr, 2> requests{};
    const auto ask = [&](std::size_t i, ibv_wr_opcode opcode, Bytes skipped) {
      pieces[i] = {grant_.address + transfer.own + skipped,
                   static_cast<std::uint32_t>(transfer.bytes - skipped), region_->lkey};
      requests[i] = {.sg_list = &pieces[i], .num_sge = 1, .opcode = opcode, .send_flags = IBV_SEND_SIGNALED};
      requests[i].wr.rdma = {other_.address + transfer.other + skipped, other_.key};
    };
    ask(0, transfer.kind == Transfer::Kind::read ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE, 0);
    // Hardware has no FLUSH, but a read cannot pass the writes before it.
    if (transfer.kind == Transfer::Kind::flushed_write) {
      ask(1, IBV_WR_RDMA_READ, transfer.bytes - flush_bytes);
      requests[0].send_flags = 0;
      requests[0].next = &requests[1];
    }
    ibv_send_wr* refused = nullptr;
    if (const int error = ibv_post_send(queues_[queue].pair.get(), requests.data(), &refused))
      throw CellFailure(Cause::rdma, "cannot post a transfer: " + std::generic_category().message(error));
  }

  std::size_t poll(std::size_t queue) override {
    std::array<ibv_wc, 16> completions;  // NOLINT(*-member-init): this is the timed loop
    const int count = ibv_poll_cq(queues_[queue].completions.get(), completions.size(), completions.data());
    if (count < 0) throw CellFailure(Cause::rdma, "cannot poll for completions");
    for (const ibv_wc& completion : std::span(completions).first(static_cast<std::size_t>(count))) {
      if (completion.status == IBV_WC_SUCCESS) continue;
      throw CellFailure(completion.status == IBV_WC_RETRY_EXC_ERR ? Cause::partner_lost : Cause::rdma,
                        fmt::format("a transfer failed: {}", verbs_.wc_status_str(completion.status)));
    }
    return static_cast<std::size_t>(count);
  }

  bool is_active() const override { return query_port().state == IBV_PORT_ACTIVE; }

  std::optional<double> rate_gbit_s() const override {
    const double rate = std::strtod(port_file("rate").c_str(), nullptr);
    return rate > 0 ? std::optional(rate) : std::nullopt;
  }

 private:
  struct Queue {
    Owned<ibv_cq> completions;
    Owned<ibv_qp> pair;
  };

  fs::path device_folder() const { return context_->device->ibdev_path; }

  std::string port_file(const std::string& name) const {
    return try_read(device_folder() / "ports" / std::to_string(port_) / name).value_or("");
  }

  ibv_port_attr query_port() const {
    ibv_port_attr port{};
    if (const int error = verbs_.query_port(context_.get(), port_, &port))
      fail_in_verbs("query the port", error);
    return port;
  }

  unsigned remote_access() const {
    return (plan_.rights != Rights::none ? IBV_ACCESS_REMOTE_READ : 0) |
           (plan_.rights == Rights::read_and_write ? IBV_ACCESS_REMOTE_WRITE : 0);
  }

  Owned<ibv_mr> register_memory() const {
    const unsigned access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_RELAXED_ORDERING | remote_access();
    const Span memory = plan_.memory;
    const auto address = reinterpret_cast<std::uint64_t>(memory.data());
    if (plan_.dma_buf < 0) {
      return own(verbs_.reg_mr_iova2(domain_.get(), memory.data(), memory.size(), address, access),
                 verbs_.dereg_mr, "register the buffer");
    }
    errno = EOPNOTSUPP;
    ibv_mr* region = verbs_.reg_dmabuf_mr == nullptr
                         ? nullptr
                         : verbs_.reg_dmabuf_mr(domain_.get(), 0, memory.size(), address, plan_.dma_buf,
                                                static_cast<int>(access));
    if (region == nullptr && (errno == EOPNOTSUPP || errno == EPROTONOSUPPORT))
      throw CellFailure(Cause::no_dma_buf, plan_.port.device + " or its libibverbs cannot import a dma-buf");
    return own(region, verbs_.dereg_mr, "register the GPU's buffer");
  }

  // The first of each family. On Ethernet only RoCE v2, which switches route and honour flow control for.
  void find_gids(int entries) {
    for (int index = 0; index < entries; ++index) {
      ibv_gid gid{};
      std::array<char, INET6_ADDRSTRLEN> text{};
      if (verbs_.query_gid(context_.get(), port_, index, &gid) != 0 || gid.global.interface_id == 0) continue;
      if (is_ethernet_ && !port_file(fmt::format("gid_attrs/types/{}", index)).starts_with("RoCE v2"))
        continue;
      const std::string address = ::inet_ntop(AF_INET6, gid.raw, text.data(), text.size());
      if (is_ethernet_ && plan_.link_local && family_of(address) != GidFamily::link_local) continue;
      if (gid_indices_.try_emplace(family_of(address), index).second) grant_.gids.push_back(address);
    }
  }

  ibv_ah_attr path_to(const Grant& other) const {
    if (is_ethernet_ != (other.lid == 0))
      throw CellFailure(Cause::rdma, "one port speaks InfiniBand, and the other Ethernet");
    ibv_ah_attr path{.dlid = other.lid, .port_num = port_};
    if (!is_ethernet_) return path;
    for (const auto& [family, index] : gid_indices_) {
      const auto theirs = std::ranges::find(other.gids, family, family_of);
      if (theirs == other.gids.end()) continue;
      path.is_global = 1;
      path.grh = {.sgid_index = static_cast<std::uint8_t>(index), .hop_limit = 64};
      if (::inet_pton(AF_INET6, theirs->c_str(), path.grh.dgid.raw) == 1) return path;
    }
    throw CellFailure(Cause::rdma,
                      "the two ends have no RoCE v2 address of the same family; give the ports IP addresses");
  }

  void move(const Queue& queue, ibv_qp_state state, ibv_qp_attr attributes, int which) const {
    attributes.qp_state = state;
    const int error = verbs_.modify_qp(queue.pair.get(), &attributes, IBV_QP_STATE | which);
    if (error != 0)
      throw CellFailure(Cause::rdma, "cannot connect a queue: " + std::generic_category().message(error));
  }

  void add_queue() {
    const auto requests = static_cast<int>(2 * plan_.depth);  // a flushed write is two
    auto completions = own(verbs_.create_cq(context_.get(), requests, nullptr, nullptr, 0), verbs_.destroy_cq,
                           "make a completion queue");
    ibv_qp_init_attr wanted{.send_cq = completions.get(),
                            .recv_cq = completions.get(),
                            .cap = {static_cast<std::uint32_t>(requests), 1, 1, 1},
                            .qp_type = IBV_QPT_RC};
    auto pair = own(verbs_.create_qp(domain_.get(), &wanted), verbs_.destroy_qp, "make a queue");
    grant_.queues.push_back(pair->qp_num);
    move(queues_.emplace_back(std::move(completions), std::move(pair)), IBV_QPS_INIT,
         {.qp_access_flags = remote_access(), .port_num = port_},
         IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  }

  const VerbsLibrary& verbs_ = verbs_library();
  EndpointPlan plan_;
  std::uint8_t port_;
  Owned<ibv_context> context_;
  Owned<ibv_pd> domain_;
  Owned<ibv_mr> region_;
  std::vector<Queue> queues_;
  bool is_ethernet_ = false;
  std::map<GidFamily, int> gid_indices_;
  Grant grant_;
  Grant other_;
};

class VerbsNics final : public Nics {
  std::unique_ptr<Endpoint> open(const EndpointPlan& plan) override {
    rlimit locked{};
    ::getrlimit(RLIMIT_MEMLOCK, &locked);
    locked.rlim_cur = locked.rlim_max;
    ::setrlimit(RLIMIT_MEMLOCK, &locked);
    return std::make_unique<VerbsEndpoint>(plan);
  }
};

}  // namespace

std::unique_ptr<Nics> verbs_nics() { return std::make_unique<VerbsNics>(); }

}  // namespace lanecheck
