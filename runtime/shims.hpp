// The shims of View types and of conversions: their source, and who has asked for which.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "jit/queue.hpp"
#include "runtime/view.hpp"

namespace kokkos_jit {

// The GPU that device code is compiled for: the setting, or else this process's.
std::string target_gpu();

jit::Request shim_request(ViewType type);
// Queues the shim of `type`, the first time that it is asked for, and returns at once.
void request_shim(ViewType type);

// The loaded shim of either type that runs on that side, or else the core's.
const abi::Mover& mover_for(ViewType dst, ViewType src, bool on_device);
bool has_converter(DType to, DType from, bool on_device);
// Waits for its shim.
const abi::Mover& converter(DType to, DType from, bool on_device, const jit::Interrupt& interrupt);

// Each is requested once, and must be waited for. Their entries are abi::Typed and abi::Registrar.
std::shared_ptr<jit::Shim> typed_shim(const std::string& cpp_type);
std::shared_ptr<jit::Shim> registrar_shim(const std::string& pybind11_headers,
                                          const std::string& python_headers);

// The request of any of those, from its name. `gpu` is empty for host code. Throws cache::Damaged.
jit::Request request_named(const std::string& name, const std::string& gpu,
                           const std::vector<std::string>& include_dirs);

// Waits, as a region of Kokkos Tools.
void wait_for(const std::shared_ptr<jit::Shim>& shim, const jit::Interrupt& interrupt);

struct Served {
  int64_t by_core;
  int64_t by_shims;
};
// How many fills and copies each has run.
Served served();

}  // namespace kokkos_jit
