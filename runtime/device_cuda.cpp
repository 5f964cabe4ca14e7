#include <cuda.h>
#include <cuda_runtime_api.h>

#include <atomic>
#include <stdexcept>

#include "runtime/device.hpp"
#include "support/text.hpp"

namespace kokkos_jit::device {
namespace {

int our_id = 0;
cudaStream_t our_stream = nullptr;
std::atomic<const char*> why_unusable = nullptr;

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, our_id),
        "asking for the GPU's model (with no GPU here, name one in KOKKOS_JIT_ARCH)");
  return value;
}

// Faults of the hardware, and of a kernel. Those of another library's graph capture pass.
bool may_stay(int32_t code) {
  constexpr int32_t contained = 226;  // new in CUDA 12.8
  return code == cudaErrorECCUncorrectable || code == contained ||
         (code >= cudaErrorIllegalAddress && code < cudaErrorNotPermitted);
}

std::pair<size_t, size_t> unused_and_total_memory() {
  const Selected selected;
  std::pair<size_t, size_t> bytes;
  check(cudaMemGetInfo(&bytes.first, &bytes.second), "asking for the GPU's memory");
  return bytes;
}

}  // namespace

bool is_built() { return true; }

int count() {
  int devices = 0;
  const cudaError_t code = cudaGetDeviceCount(&devices);
  if (code == cudaSuccess && devices > 0) return devices;
  throw std::runtime_error(
      concat("this Kokkos was built for CUDA and needs a GPU, but found none: ",
             cudaGetErrorString(code)));
}

void attach(int id, Stream stream) {
  our_id = id;
  our_stream = static_cast<cudaStream_t>(stream);
}

void abandon() {
  why_unusable = "a forked child cannot use its parent's GPU; use the 'spawn' start method";
}

void require_usable() {
  if (const char* reason = why_unusable) throw std::runtime_error(reason);
}

bool is_usable() { return why_unusable == nullptr; }

int id() { return our_id; }
Stream stream() { return our_stream; }

std::string architecture() {
  return concat("sm_", attribute(cudaDevAttrComputeCapabilityMajor),
                attribute(cudaDevAttrComputeCapabilityMinor));
}

std::string model() {
  cudaDeviceProp properties = {};
  check(cudaGetDeviceProperties(&properties, our_id), "asking for the GPU's model");
  return properties.name;
}

Space pinned_space() { return Space::cuda_pinned; }

Selected::Selected() {
  require_usable();
  check(cudaGetDevice(&previous_), "selecting the GPU");
  CUcontext context = nullptr;
  const bool has_chosen = cuCtxGetCurrent(&context) == CUDA_SUCCESS && context != nullptr;
  if (has_chosen && previous_ == our_id) return;
  // A thread that has chosen none reports GPU 0, and going back there would make a context on it.
  // It also has no context yet, which Kokkos takes for granted.
  if (!has_chosen) previous_ = our_id;
  check(cudaSetDevice(our_id), "selecting the GPU");
}

Selected::~Selected() {
  if (previous_ != our_id) cudaSetDevice(previous_);
}

void check(int32_t code, const char* doing) {
  if (code == cudaSuccess) return;
  // Most errors pass once they are read. One that stays has ruined the context, and Kokkos would
  // abort at its next fence.
  cudaGetLastError();
  if (may_stay(code) && cudaDeviceSynchronize() != cudaSuccess) {
    why_unusable = "an earlier fault has made the GPU unusable until the process restarts";
  }
  throw std::runtime_error(
      concat("CUDA error while ", doing, ": ", cudaGetErrorString(static_cast<cudaError_t>(code))));
}

void fence() {
  const Selected selected;
  check(cudaDeviceSynchronize(), "waiting for the GPU");
}

void fence(Stream stream) {
  const Selected selected;
  check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "waiting for the GPU");
}

void order(Stream earlier, Stream later) {
  if (earlier == later) return;
  const Selected selected;
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "ordering two streams");
  cudaError_t code = cudaEventRecord(event, static_cast<cudaStream_t>(earlier));
  if (code == cudaSuccess) code = cudaStreamWaitEvent(static_cast<cudaStream_t>(later), event, 0);
  cudaEventDestroy(event);
  check(code, "ordering two streams");
}

Stream create_stream() {
  const Selected selected;
  cudaStream_t created = nullptr;
  check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "creating a stream");
  return created;
}

void destroy(Stream stream) { cudaStreamDestroy(static_cast<cudaStream_t>(stream)); }

size_t total_memory() { return unused_and_total_memory().second; }
size_t unused_memory() { return unused_and_total_memory().first; }

void* allocate(Space space, size_t bytes) {
  const Selected selected;
  void* data = nullptr;
  const cudaError_t code = space == Space::cuda_pinned    ? cudaMallocHost(&data, bytes)
                           : space == Space::cuda_managed ? cudaMallocManaged(&data, bytes)
                                                          : cudaMalloc(&data, bytes);
  if (code != cudaErrorMemoryAllocation) check(code, "allocating");
  cudaGetLastError();
  return code == cudaSuccess ? data : nullptr;
}

// A fault that this meets stays, for the next call to report.
void free(Space space, void* data) noexcept {
  try {
    const Selected selected;
    space == Space::cuda_pinned ? cudaFreeHost(data) : cudaFree(data);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost GPU has nothing to free
  }
}

void copy_bytes(void* dst, const void* src, size_t bytes, Stream stream) {
  const Selected selected;
  check(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(stream)),
        "copying");
}

Space locate(const void* pointer) {
  const Selected selected;
  cudaPointerAttributes found = {};
  check(cudaPointerGetAttributes(&found, pointer), "asking where an array is");
  switch (found.type) {
    case cudaMemoryTypeDevice:
      if (found.device == our_id) return Space::cuda;
      throw std::invalid_argument(concat("the array is on GPU ", found.device,
                                         " but Kokkos runs on GPU ", our_id,
                                         "; see kokkos.initialize(device_id=)"));
    case cudaMemoryTypeManaged:
      return Space::cuda_managed;
    case cudaMemoryTypeHost:
      return Space::cuda_pinned;
    default:
      return Space::host;
  }
}

}  // namespace kokkos_jit::device
