// The tests, in the order in which they run on each target: those that only read share one filling.
//
// A row is the name, the title, the function in measure/cells/ that measures a cell, the function in
// plan/layouts.hpp that lays the cells out, then Chapter, Shape, Quantity, Traffic, Pace, and any further
// fields of TestInfo by name.

LANECHECK_TEST("gpu.h2d.ce", "To the GPU, by copy engine", gpu_one_way, every_gpu_and_target, gpu,
    gpu_and_memory, bandwidth, reads, gpu)
LANECHECK_TEST("gpu.h2d.sm", "To the GPU, by kernel", gpu_one_way, every_gpu_and_target, gpu, gpu_and_memory,
    bandwidth, reads, gpu, .by_kernel = true)
LANECHECK_TEST("gpu.latency", "Latency from the GPU to memory", gpu_latency, every_gpu_and_target, gpu,
    gpu_and_memory, latency, reads, gpu, .lays_pattern = true, .passes = 1)
LANECHECK_TEST("gpu.roundtrip", "Latency of the link alone", gpu_roundtrip, every_gpu_and_target, gpu,
    gpu_and_memory, latency, reads, gpu, .cacheable = true, .lays_pattern = true)
LANECHECK_TEST("gpu.sweep.h2d", "To the GPU, by size of copy", gpu_sweep, copy_sizes, curve, gpu_and_memory,
    bandwidth, reads, point, .basis = Basis::copies, .cacheable = true)
LANECHECK_TEST("gpu.streams.h2d", "To the GPU, by streams", gpu_streams, stream_counts, curve, gpu_and_memory,
    bandwidth, reads, point, .basis = Basis::copies, .cacheable = true)
LANECHECK_TEST("gpu.alloc.h2d", "One buffer, or a fresh one for each copy", gpu_allocation, allocation_styles,
    habits, gpu_and_memory, bandwidth, reads, point, .basis = Basis::copies, .cacheable = true)
LANECHECK_TEST("gpu.ladder", "The tuning ladder", gpu_ladder, ladder_rungs, habits, gpu_and_memory, bandwidth,
    reads, fixed, .basis = Basis::copies, .cacheable = true)
LANECHECK_TEST("gpu.noisy.h2d", "To the GPU, under noisy neighbours", gpu_noisy, neighbours, habits,
    gpu_and_memory, bandwidth, reads, cpu, .basis = Basis::contended, .cacheable = true, .lays_pattern = true)
LANECHECK_TEST("gpu.d2h.ce", "From the GPU, by copy engine", gpu_one_way, every_gpu_and_target, gpu,
    gpu_and_memory, bandwidth, writes, gpu)
LANECHECK_TEST("gpu.d2h.sm", "From the GPU, by kernel", gpu_one_way, every_gpu_and_target, gpu,
    gpu_and_memory, bandwidth, writes, gpu, .by_kernel = true)
LANECHECK_TEST("gpu.duplex.ce", "Both ways (to + from), by copy engine", gpu_duplex, every_gpu_and_target,
    gpu, gpu_and_memory, bandwidth, both, gpu)
LANECHECK_TEST("gpu.duplex.sm", "Both ways (to + from), by kernel", gpu_duplex, every_gpu_and_target, gpu,
    gpu_and_memory, bandwidth, both, gpu, .by_kernel = true)
LANECHECK_TEST("gpu.sweep.d2h", "From the GPU, by size of copy", gpu_sweep, copy_sizes, curve, gpu_and_memory,
    bandwidth, writes, point, .basis = Basis::copies, .cacheable = true)
LANECHECK_TEST("gpu.all.h2d", "To all GPUs at once", gpu_all_at_once, gpu_groups, together, gpu_group,
    bandwidth, reads, cpu)
LANECHECK_TEST("gpu.all.d2h", "From all GPUs at once", gpu_all_at_once, gpu_groups, together, gpu_group,
    bandwidth, writes, cpu)
LANECHECK_TEST("gpu.subset.h2d", "To some GPUs at once, by size of copy", gpu_all_at_once, gpu_subsets, curve,
    gpu_group, bandwidth, reads, point, .basis = Basis::copies, .cacheable = true)
LANECHECK_TEST("gpu.subset.d2h", "From some GPUs at once, by size of copy", gpu_all_at_once, gpu_subsets, curve,
    gpu_group, bandwidth, writes, point, .basis = Basis::copies, .cacheable = true)
LANECHECK_TEST("gpu.local", "Copy inside the GPU's own memory", gpu_local, every_gpu, gpu, one_gpu, bandwidth,
    both, point)
LANECHECK_TEST("cpu.latency", "Idle latency", cpu_latency, every_cpu_node_and_target, cpu, cpus_and_memory,
    latency, reads, cpu, .lays_pattern = true, .passes = 2)
LANECHECK_TEST("cpu.loaded", "Latency under load", cpu_loaded_latency, load_levels, curve, cpus_and_memory,
    latency, reads, cpu, .basis = Basis::queue, .lays_pattern = true, .passes = 1)
LANECHECK_TEST("cpu.read", "Read", cpu_read, every_cpu_node_and_target, cpu, cpus_and_memory, bandwidth,
    reads, cpu)
LANECHECK_TEST("cpu.scaling", "Read, by threads", cpu_read, thread_counts, curve, cpus_and_memory, bandwidth,
    reads, cpu, .basis = Basis::part_route)
LANECHECK_TEST("cpu.block.seq.read", "Sequential read", cpu_blocks, block_grid, block, cpus_and_memory,
    bandwidth, reads, point, .basis = Basis::blocks, .cacheable = true)
LANECHECK_TEST("cpu.block.rand.read", "Random read", cpu_blocks, block_grid, block, cpus_and_memory,
    bandwidth, reads, point, .basis = Basis::blocks, .cacheable = true, .random = true)
LANECHECK_TEST("cpu.block.seq.write", "Sequential write", cpu_blocks, block_grid, block, cpus_and_memory,
    bandwidth, writes, point, .basis = Basis::blocks, .cacheable = true)
LANECHECK_TEST("cpu.block.rand.write", "Random write", cpu_blocks, block_grid, block, cpus_and_memory,
    bandwidth, writes, point, .basis = Basis::blocks, .cacheable = true, .random = true)
LANECHECK_TEST("cpu.block.seq.flush", "Sequential write, flushed", cpu_blocks, block_grid, block,
    cpus_and_memory, bandwidth, writes, point, .basis = Basis::blocks, .cacheable = true, .flushed = true)
LANECHECK_TEST("cpu.block.rand.flush", "Random write, flushed", cpu_blocks, block_grid, block,
    cpus_and_memory, bandwidth, writes, point, .basis = Basis::blocks, .cacheable = true, .random = true,
    .flushed = true)
LANECHECK_TEST("cpu.block.seq.mix", "Sequential 70/30", cpu_blocks, block_grid, block, cpus_and_memory,
    bandwidth, both, point, .basis = Basis::blocks, .cacheable = true)
LANECHECK_TEST("cpu.block.rand.mix", "Random 70/30", cpu_blocks, block_grid, block, cpus_and_memory,
    bandwidth, both, point, .basis = Basis::blocks, .cacheable = true, .random = true)
LANECHECK_TEST("cpu.write", "Write", cpu_write, every_cpu_node_and_target, cpu, cpus_and_memory, bandwidth,
    writes, cpu)
LANECHECK_TEST("cpu.copy", "Copy", cpu_copy, every_cpu_node_and_target, cpu, cpus_and_memory, bandwidth, both,
    cpu)
LANECHECK_TEST("cpu.scale", "Scale", cpu_scale, every_cpu_node_and_target, cpu, cpus_and_memory, bandwidth,
    both, cpu)
LANECHECK_TEST("cpu.add", "Add", cpu_add, every_cpu_node_and_target, cpu, cpus_and_memory, bandwidth, both,
    cpu)
LANECHECK_TEST("cpu.triad", "Triad", cpu_triad, every_cpu_node_and_target, cpu, cpus_and_memory, bandwidth,
    both, cpu)
LANECHECK_TEST("cpu.mix", "Reads to writes", cpu_mix, read_write_mixes, cpu, cpus_and_memory, bandwidth, both,
    cpu, .basis = Basis::part_route)
LANECHECK_TEST("cpu.pinning", "Pinned and unpinned threads", cpu_triad, pinned_and_unpinned, habits,
    cpus_and_memory, bandwidth, both, cpu, .basis = Basis::contended)
LANECHECK_TEST("cpu.all.copy", "Copy on all sockets at once", cpu_copy, all_sockets, curve, cpu_group,
    bandwidth, both, cpu, .basis = Basis::part_route)
LANECHECK_TEST("cpu.all.scale", "Scale on all sockets at once", cpu_scale, all_sockets, curve, cpu_group,
    bandwidth, both, cpu, .basis = Basis::part_route)
LANECHECK_TEST("cpu.all.add", "Add on all sockets at once", cpu_add, all_sockets, curve, cpu_group,
    bandwidth, both, cpu, .basis = Basis::part_route)
LANECHECK_TEST("cpu.all.triad", "Triad on all sockets at once", cpu_triad, all_sockets, curve, cpu_group,
    bandwidth, both, cpu, .basis = Basis::part_route)
LANECHECK_TEST("rdma.read", "RDMA read, by loopback", rdma_bandwidth, every_port_and_memory, nic, nic,
    bandwidth, reads, gpu)
LANECHECK_TEST("rdma.write", "RDMA write, by loopback", rdma_bandwidth, every_port_and_memory, nic, nic,
    bandwidth, writes, gpu)
LANECHECK_TEST("rdma.latency", "RDMA read latency, by loopback", rdma_latency, every_port_and_memory, nic,
    nic, latency, reads, gpu)
LANECHECK_TEST("rdma.far.read", "RDMA read, to the partner", rdma_bandwidth, every_partners_memory, nic, nic,
    bandwidth, reads, gpu)
LANECHECK_TEST("rdma.far.write", "RDMA write, to the partner", rdma_bandwidth, every_partners_memory, nic, nic,
    bandwidth, writes, gpu)
LANECHECK_TEST("rdma.far.latency", "RDMA read latency, to the partner", rdma_latency, every_partners_memory, nic,
    nic, latency, reads, gpu)
LANECHECK_TEST("rdma.block.seq.read", "Sequential RDMA read", rdma_blocks, rdma_grid, nic_block,
    nic, bandwidth, reads, point, .basis = Basis::blocks)
LANECHECK_TEST("rdma.block.rand.read", "Random RDMA read", rdma_blocks, rdma_grid, nic_block,
    nic, bandwidth, reads, point, .basis = Basis::blocks, .random = true)
LANECHECK_TEST("rdma.block.seq.flush", "Sequential RDMA write, flushed", rdma_blocks, rdma_grid, nic_block,
    nic, bandwidth, writes, point, .basis = Basis::blocks, .flushed = true)
LANECHECK_TEST("rdma.block.rand.flush", "Random RDMA write, flushed", rdma_blocks, rdma_grid, nic_block,
    nic, bandwidth, writes, point, .basis = Basis::blocks, .random = true, .flushed = true)
LANECHECK_TEST("rdma.block.seq.mix", "Sequential RDMA 70/30", rdma_blocks, rdma_grid, nic_block,
    nic, bandwidth, both, point, .basis = Basis::blocks, .flushed = true)
LANECHECK_TEST("rdma.block.rand.mix", "Random RDMA 70/30", rdma_blocks, rdma_grid, nic_block,
    nic, bandwidth, both, point, .basis = Basis::blocks, .random = true, .flushed = true)
LANECHECK_TEST("memory.check", "Pattern check of memory", memory_check, unchecked_memory, check,
    cpus_and_memory, check, both, fixed, .unjudged_because = "it checks data, and not speed")
LANECHECK_TEST("gpu.p2p.read", "Peer read", gpu_peer, ordered_gpu_pairs, peer, gpu_pair, bandwidth, reads,
    point)
LANECHECK_TEST("gpu.p2p.write", "Peer write", gpu_peer, ordered_gpu_pairs, peer, gpu_pair, bandwidth, writes,
    point)
LANECHECK_TEST("gpu.p2p.duplex", "Peer copy, both ways", gpu_peer, gpu_pairs, peer, gpu_pair, bandwidth, both,
    point)
LANECHECK_TEST("gpu.p2p.latency", "Peer latency", gpu_peer_latency, gpu_pairs, peer, gpu_pair, latency, reads,
    point)
LANECHECK_TEST("gpu.all.p2p", "Every GPU to its peers at once", gpu_all_peers, gpu_mesh, together, gpu_mesh,
    bandwidth, writes, cpu)
LANECHECK_TEST("gpu.memory", "Pattern check of the GPU's memory", gpu_memory_check, every_gpus_memory, check,
    one_gpu, check, both, fixed, .unjudged_because = "it checks data, and not speed")
LANECHECK_TEST("gpu.compute", "Checked matrix arithmetic", gpu_compute, every_gpus_cores, arithmetic,
    one_gpu, arithmetic, both, fixed)
LANECHECK_TEST("burn.steady", "Steady full load", burn_steady, steady_machine, burn, machine, endurance, both,
    fixed, .unjudged_because = "its parts compete, so each GPU is held to its siblings and to its own start")
LANECHECK_TEST("burn.pulse", "Pulsed full load", burn_pulse, pulsed_machine, burn, machine, endurance, both,
    fixed, .unjudged_because = "it looks for wrong results, hangs and power brakes")
