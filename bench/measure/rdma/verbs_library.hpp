// libibverbs, loaded at run time.
#pragma once

#include <infiniband/verbs.h>

#include <cstdint>

namespace lanecheck {

// The header wraps some of these in macros that call the library directly.
struct VerbsLibrary {
  decltype(&ibv_get_device_list) get_device_list;
  decltype(&ibv_free_device_list) free_device_list;
  decltype(&ibv_open_device) open_device;
  decltype(&ibv_close_device) close_device;
  decltype(&ibv_query_device) query_device;
  int (*query_port)(ibv_context*, std::uint8_t, ibv_port_attr*);
  decltype(&ibv_query_gid) query_gid;
  decltype(&ibv_alloc_pd) alloc_pd;
  decltype(&ibv_dealloc_pd) dealloc_pd;
  decltype(&ibv_reg_mr_iova2) reg_mr_iova2;
  decltype(&ibv_reg_dmabuf_mr) reg_dmabuf_mr;  // null before version 34
  decltype(&ibv_dereg_mr) dereg_mr;
  decltype(&ibv_create_cq) create_cq;
  decltype(&ibv_destroy_cq) destroy_cq;
  decltype(&ibv_create_qp) create_qp;
  decltype(&ibv_modify_qp) modify_qp;
  decltype(&ibv_destroy_qp) destroy_qp;
  decltype(&ibv_wc_status_str) wc_status_str;
};

// Throws CellFailure where it is not installed.
const VerbsLibrary& verbs_library();

}  // namespace lanecheck
