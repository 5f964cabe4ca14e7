#include "runtime/shims.hpp"

#include <atomic>
#include <map>

#include "runtime/device.hpp"
#include "runtime/host.hpp"
#include "runtime/tools.hpp"
#include "runtime/view_type.hpp"
#include "support/fork_safe.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

using ShimPointer = std::shared_ptr<jit::Shim>;

// Set once and never freed, so that a copy can read it without a lock.
std::atomic<const ShimPointer*> view_shims[view_type_count];
std::atomic<const abi::Mover*> converters[2][dtype_rows.size()][dtype_rows.size()];
std::atomic<int64_t> served_by_core;
std::atomic<int64_t> served_by_shims;

struct Demanded : std::map<std::string, ShimPointer> {};

template <class Make>
ShimPointer demand_once(const std::string& name, const Make& make_request) {
  if (ShimPointer known = (*lock_global<Demanded>())[name]) return known;
  ShimPointer shim = jit::demand(make_request());
  return (*lock_global<Demanded>())[name] = shim;
}

std::atomic<const ShimPointer*>& slot(ViewType type) {
  if (type.dynamic) type.rank = max_dynamic_rank;
  return view_shims[number_of(type)];
}

std::atomic<const abi::Mover*>& slot(DType to, DType from, bool on_device) {
  return converters[on_device ? 1 : 0][static_cast<int>(to)][static_cast<int>(from)];
}

jit::Request mover_request(std::string name, const std::string& gpu, const std::string& types,
                           int rank) {
  const bool on_device = !gpu.empty();
  const char* side = on_device ? "cuda" : "host";
  jit::Request request;
  request.name = std::move(name);
  request.attempts = {
      {jit::Needs::nothing, concat("kokkos_jit/move/", side, on_device ? ".cuh" : ".hpp"),
       concat("#include <kokkos_jit/move/convert.hpp>\n", "using namespace kokkos_jit::move;\n",
              types, "KOKKOS_JIT_ENTRY(kokkos_jit::abi::Mover) = {", side, "::run<To, From, ", rank,
              ">};\n")}};
  request.gpu = gpu;
  return request;
}

std::string convertible(DType dtype) {
  return replace_all(std::string(row(dtype).cpp), "Kokkos::complex", "Complex");
}

jit::Request view_request(ViewType type, const std::string& gpu) {
  return mover_request(default_label(type), gpu,
                       concat("using To = Word<", row(type.dtype).size, ">;\nusing From = To;\n"),
                       type.dynamic ? max_dynamic_rank : type.rank);
}

std::string conversion_name(DType to, DType from, bool on_device) {
  return concat("the conversion of ", row(from).numpy, " to ", row(to).numpy,
                on_device ? " on the GPU" : "");
}

jit::Request conversion_request(DType to, DType from, const std::string& gpu) {
  return mover_request(
      conversion_name(to, from, !gpu.empty()), gpu,
      concat("using To = Into<", convertible(to), ">;\nusing From = ", convertible(from), ";\n"),
      max_rank);
}

jit::Request typed_request(const std::string& cpp_type) {
  const auto include_if = [&](const char* word, const char* header) {
    return cpp_type.find(word) != std::string::npos ? concat("#include <", header, ">\n") : "";
  };
  jit::Request request;
  request.name = cpp_type;
  request.attempts = {
      {cpp_type.find("Pool") != std::string::npos ? jit::Needs::kokkos_runtime
                                                  : jit::Needs::kokkos_headers,
       "kokkos_jit/kernel/full.hpp",
       concat(include_if("DynRank", "Kokkos_DynRankView.hpp"),
              include_if("Pool", "Kokkos_Random.hpp"),
              "#include <kokkos_jit/interop/typed.hpp>\nKOKKOS_JIT_ENTRY(kokkos_jit::abi::Typed) "
              "= kokkos_jit::interop::typed<",
              cpp_type, ">();\n")}};
  return request;
}

constexpr const char* registrar_name = "the link to pybind11";

jit::Request registrar_request(std::vector<std::string> include_dirs) {
  jit::Request request;
  request.name = registrar_name;
  request.include_dirs = std::move(include_dirs);
  request.attempts = {
      {jit::Needs::python, "kokkos_jit/interop/registrar.hpp",
       "KOKKOS_JIT_ENTRY(kokkos_jit::abi::Registrar) = kokkos_jit::interop::registrar;\n"}};
  return request;
}

const abi::Mover* loaded_mover(ViewType type, bool on_device) {
  const ShimPointer* shim = slot(type).load(std::memory_order_acquire);
  if (shim == nullptr || row(type.space).runs_on_device != on_device) return nullptr;
  return (*shim)->entry<abi::Mover>();
}

}  // namespace

std::string target_gpu() {
  const std::string chosen = jit::settings()->gpu();
  return chosen.empty() ? device::architecture() : chosen;
}

jit::Request shim_request(ViewType type) {
  return view_request(type, row(type.space).runs_on_device ? target_gpu() : "");
}

void request_shim(ViewType type) {
  if (slot(type).load(std::memory_order_acquire) != nullptr) return;
  slot(type).store(new ShimPointer(jit::submit(shim_request(type))), std::memory_order_release);
}

const abi::Mover& mover_for(ViewType dst, ViewType src, bool on_device) {
  const abi::Mover* shim = loaded_mover(dst, on_device);
  if (shim == nullptr) shim = loaded_mover(src, on_device);
  (shim != nullptr ? served_by_shims : served_by_core).fetch_add(1, std::memory_order_relaxed);
  if (shim != nullptr) return *shim;
  const int size = row(dst.dtype).size;
  return on_device ? device::mover(size) : host::mover(size);
}

bool has_converter(DType to, DType from, bool on_device) {
  return slot(to, from, on_device) != nullptr;
}

const abi::Mover& converter(DType to, DType from, bool on_device, const jit::Interrupt& interrupt) {
  std::atomic<const abi::Mover*>& known = slot(to, from, on_device);
  if (const abi::Mover* loaded = known.load(std::memory_order_acquire)) return *loaded;
  const ShimPointer shim = demand_once(conversion_name(to, from, on_device), [&] {
    return conversion_request(to, from, on_device ? target_gpu() : "");
  });
  wait_for(shim, interrupt);
  return *(known = shim->entry<abi::Mover>());
}

ShimPointer typed_shim(const std::string& cpp_type) {
  return demand_once(cpp_type, [&] { return typed_request(cpp_type); });
}

ShimPointer registrar_shim(const std::string& pybind11_headers, const std::string& python_headers) {
  return jit::demand(registrar_request({pybind11_headers, python_headers}));
}

jit::Request request_named(const std::string& name, const std::string& gpu,
                           const std::vector<std::string>& include_dirs) {
  if (const std::optional<ViewType> type = parse_label(name)) return view_request(*type, gpu);
  if (name.starts_with("Kokkos::")) return typed_request(name);
  if (name == registrar_name) return registrar_request(include_dirs);
  for (size_t pair = 0; pair < dtype_rows.size() * dtype_rows.size(); ++pair) {
    const auto to = static_cast<DType>(pair / dtype_rows.size());
    const auto from = static_cast<DType>(pair % dtype_rows.size());
    if (name == conversion_name(to, from, !gpu.empty())) return conversion_request(to, from, gpu);
  }
  throw cache::Damaged(
      concat("a record asks for '", name, "', which this kokkos-jit does not know"));
}

void wait_for(const ShimPointer& shim, const jit::Interrupt& interrupt) {
  if (shim->is_ready()) return;
  const tools::Region region("kokkos-jit: waiting for " + shim->name());
  jit::wait(shim, interrupt);
}

Served served() { return {served_by_core, served_by_shims}; }

}  // namespace kokkos_jit
