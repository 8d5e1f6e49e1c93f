#include "measure/rdma/verbs_library.hpp"

#include <dlfcn.h>

#include <string>

#include "measure/failure.hpp"

namespace lanecheck {
namespace {

VerbsLibrary load_verbs() {
  void* library = ::dlopen("libibverbs.so.1", RTLD_NOW);
  if (library == nullptr) throw CellFailure(Cause::no_verbs, ::dlerror());
  const auto find = [&]<class Function>(Function& function, const std::string& name, bool is_needed = true) {
    function = reinterpret_cast<Function>(::dlsym(library, ("ibv_" + name).c_str()));
    if (function == nullptr && is_needed)
      throw CellFailure(Cause::no_verbs, "libibverbs is older than version 28: it lacks ibv_" + name);
  };
  VerbsLibrary verbs{};
  find(verbs.get_device_list, "get_device_list");
  find(verbs.free_device_list, "free_device_list");
  find(verbs.open_device, "open_device");
  find(verbs.close_device, "close_device");
  find(verbs.query_device, "query_device");
  find(verbs.query_port, "query_port");
  find(verbs.query_gid, "query_gid");
  find(verbs.alloc_pd, "alloc_pd");
  find(verbs.dealloc_pd, "dealloc_pd");
  find(verbs.reg_mr_iova2, "reg_mr_iova2");
  find(verbs.reg_dmabuf_mr, "reg_dmabuf_mr", false);
  find(verbs.dereg_mr, "dereg_mr");
  find(verbs.create_cq, "create_cq");
  find(verbs.destroy_cq, "destroy_cq");
  find(verbs.create_qp, "create_qp");
  find(verbs.modify_qp, "modify_qp");
  find(verbs.destroy_qp, "destroy_qp");
  find(verbs.wc_status_str, "wc_status_str");
  return verbs;
}

}  // namespace

const VerbsLibrary& verbs_library() {
  static const VerbsLibrary verbs = load_verbs();
  return verbs;
}

}  // namespace lanecheck
