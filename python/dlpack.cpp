#include "python/dlpack.hpp"

#include <cstring>
#include <memory>

#include "python/dlpack_abi.hpp"
#include "python/enums.hpp"
#include "python/foreign.hpp"
#include "python/producers.hpp"
#include "python/scalars.hpp"
#include "python/stream_order.hpp"
#include "runtime/copy.hpp"
#include "runtime/device.hpp"
#include "runtime/errors.hpp"
#include "runtime/execution.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

using namespace dlpack;

// The position of a kind of ours is DLPack's code for it.
constexpr std::string_view type_codes = "iuf-Bcb";

Described describe(const Tensor& tensor, bool read_only) {
  const char kind = tensor.type_code < type_codes.size() ? type_codes[tensor.type_code] : '-';
  const auto dtype =
      tensor.lanes == 1 && tensor.bits % 8 == 0 ? find_dtype(kind, tensor.bits / 8) : std::nullopt;
  if (!dtype) {
    throw TypeMismatch(concat("a View cannot hold DLPack's type code ", tensor.type_code, " with ",
                              tensor.bits, " bits and ", tensor.lanes, " lanes"));
  }
  check_rank(tensor.rank);
  Space space = space_of(tensor.device_type);
  // Producers call managed memory plain CUDA memory, and may be on another GPU.
  if (space == Space::cuda && tensor.data != nullptr) space = device::locate(tensor.data);
  return {static_cast<char*>(tensor.data) + tensor.byte_offset,
          *dtype,
          space,
          read_only,
          {tensor.shape, static_cast<size_t>(tensor.rank)},
          tensor.strides,
          row(*dtype).size};
}

// An unversioned tensor cannot say. Like NumPy, assume the worst, unless its producer tells.
bool legacy_is_read_only(py::handle producer) {
  const py::object interface = py::getattr(producer, "__cuda_array_interface__", py::none());
  return interface.is_none() || to_bool(py::tuple(interface["data"])[1], true);
}

// The capsule is consumed only once the tensor is known to be of use.
template <class Managed>
View consume(py::handle capsule, py::handle source, const std::string* label) {
  bool read_only = false;
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::name));
  if constexpr (std::is_same_v<Managed, Versioned>) {
    if (managed->major != 1)
      throw py::buffer_error(concat("DLPack ", managed->major, ".x is not supported"));
    // Writes to a copy that nobody asked for would never reach the array.
    const uint64_t lost = source.is(capsule) ? 0 : Versioned::is_copied;
    read_only = (managed->flags & (Versioned::read_only | lost)) != 0;
  } else {
    read_only = legacy_is_read_only(source);
  }
  const Described array = describe(managed->tensor, read_only);
  const bool is_bare = source.is(capsule);
  // Nobody can say which stream is writing it.
  if (is_bare && row(array.space).device_accessible) device::fence();
  PyCapsule_SetName(capsule.ptr(), Managed::used_name);

  // The producer is kept too, to be asked for its stream at each launch.
  struct Loan {
    Managed* tensor;
    PyObject* producer;
  };
  const auto release = [](void* state) {
    const std::unique_ptr<Loan> loan(static_cast<Loan*>(state));
    if (loan->tensor->tensor.device_type != cpu) settle_device();
    with_interpreter([&] {
      if (loan->tensor->deleter != nullptr) loan->tensor->deleter(loan->tensor);
      Py_XDECREF(loan->producer);
    });
  };
  PyObject* const producer = is_bare ? nullptr : source.inc_ref().ptr();
  // NumPy's and CuPy's tensors hold a reference to the array as their context.
  const int references = managed->context == producer ? 2 : 1;
  return adopt(array, {release, new Loan{managed, producer}, false, producer, references}, label);
}

std::pair<int, int> device_of(const View& view) {
  const int type = row(view.residence).dlpack_device;
  if (type == 0)
    throw py::buffer_error(concat("DLPack has no device type for ", row(view.residence).name));
  return {type, row(view.residence).host_accessible ? 0 : device::id()};
}

// PyTorch knows neither managed nor pinned memory. So managed memory is announced as the GPU's and
// pinned memory as the host's, which they also are.
std::pair<int, int> announced_device(const View& view) {
  const SpaceRow& home = row(view.residence);
  if (!home.host_accessible || !home.device_accessible) return device_of(view);
  return home.runs_on_device ? std::pair(row(Space::cuda).dlpack_device, device::id())
                             : std::pair(cpu, 0);
}

template <class Managed>
struct Exported {
  Managed managed;
  View view;
};

template <class Managed>
py::object make_capsule(View view, std::pair<int, int> where, uint64_t flags) {
  auto state = std::make_unique<Exported<Managed>>(Managed(), std::move(view));
  View& held = state->view;
  state->managed.tensor = {held.size() != 0 ? held.data : nullptr,
                           where.first,
                           where.second,
                           held.rank(),
                           static_cast<uint8_t>(type_codes.find(row(held.type.dtype).kind)),
                           static_cast<uint8_t>(8 * held.element_size()),
                           1,
                           held.extents,
                           held.strides,
                           0};
  state->managed.context = state.get();
  state->managed.deleter = [](Managed* self) {
    delete static_cast<Exported<Managed>*>(self->context);
  };
  if constexpr (std::is_same_v<Managed, Versioned>) {
    state->managed.major = 1;
    state->managed.minor = 1;
    state->managed.flags = flags | (held.read_only ? Versioned::read_only : 0);
  } else if (held.read_only) {
    throw py::buffer_error(
        "DLPack before 1.0 cannot mark memory as read-only; pass max_version=(1, 0)");
  }
  py::object capsule = capsule_of(&state->managed);
  (void)state.release();  // NOLINT(bugprone-unused-return-value): the capsule owns it
  return capsule;
}

// `stream` is the consumer's, and has to wait for our work.
void synchronize(const View& view, bool for_host, py::handle stream) {
  const SpaceRow& home = row(view.residence);
  const int64_t handle = stream ? to_index(stream) : 1;
  if (stream && handle != -1 && (for_host || !home.device_accessible)) {
    throw std::invalid_argument("stream must be None for memory on the host");
  }
  if (handle == 0 || handle < -1) {
    throw std::invalid_argument(
        concat("stream ", handle, " is not allowed: the default stream is 1"));
  }
  if (!home.device_accessible || !kokkos_is_usable()) return;
  if (handle != -1) StreamOrder().add(view, /*is_fresh=*/false);
  if (!for_host) memory::mark_exported(view.record);
  if (handle == -1) return;
  const Unlocked unlocked;
  // NumPy takes pinned and managed memory, and names no stream.
  if (home.host_accessible && !stream) return device::fence();
  device::order(gather_streams(), reinterpret_cast<device::Stream>(handle));
}

}  // namespace

View import_dlpack(py::handle object, const std::string* label) {
  const auto capsule = PyCapsule_CheckExact(object.ptr())
                           ? py::reinterpret_borrow<py::object>(object)
                           : ask_for_capsule(object);
  if (PyCapsule_IsValid(capsule.ptr(), Versioned::name) != 0)
    return consume<Versioned>(capsule, object, label);
  if (PyCapsule_IsValid(capsule.ptr(), Legacy::name) != 0) {
    return consume<Legacy>(capsule, object, label);
  }
  if (PyCapsule_IsValid(capsule.ptr(), Versioned::used_name) != 0 ||
      PyCapsule_IsValid(capsule.ptr(), Legacy::used_name) != 0) {
    throw std::invalid_argument(
        "this DLPack capsule has been consumed; each can be used only once");
  }
  throw TypeMismatch(concat("expected a DLPack capsule, not ", std::string(py::repr(capsule))));
}

py::object export_dlpack(py::handle self, Call call) {
  static const Parameters parameters("__dlpack__", 0, "stream", "max_version", "dl_device", "copy");
  const auto [stream, max_version, dl_device, copy] = parameters(call);
  View view = view_of(self);
  const auto here = device_of(view);
  // NumPy does not ask what is announced. It names no stream, and takes managed memory only as
  // such.
  const auto usual = stream || !row(view.residence).runs_on_device ? announced_device(view) : here;
  const auto where = dl_device ? std::pair<int, int>(to_index(dl_device[py::int_(0)]),
                                                     to_index(dl_device[py::int_(1)]))
                               : usual;
  const bool for_host = where == std::pair(cpu, 0);
  const bool for_gpu = row(view.residence).device_accessible &&
                       where == std::pair(row(Space::cuda).dlpack_device, device::id());
  if (where != here && !for_host && !for_gpu) {
    throw py::buffer_error(
        concat("cannot export to DLPack device (", where.first, ", ", where.second, ')'));
  }
  const bool must_move = for_host && !row(view.residence).host_accessible;
  if (must_move && !to_bool(copy, true))
    throw py::buffer_error("exporting device memory to the host needs a copy");
  const bool copies = must_move || to_bool(copy, false);
  if (copies) {
    require_running();
    ViewType type = view.type;
    type.space = for_host ? Space::host : view.residence;
    const Unlocked unlocked(is_slow(view));
    view = copied(view, type, view.label(), check_interrupts);
  }
  // This is how mpi4py asks.
  const bool unsynchronized = stream && to_index(stream) == -1 && !to_bool(copy, true);
  if (unsynchronized && !row(view.residence).host_accessible &&
      PyDict_GetItemString(PyImport_GetModuleDict(), "mpi4py.MPI") != nullptr) {
    py::module_::import("kokkos.mpi._kinds").attr("admit_to_mpi4py")(self);
  }
  synchronize(view, for_host && dl_device, stream);
  if (max_version && to_index(max_version[py::int_(0)]) >= 1) {
    return make_capsule<Versioned>(std::move(view), where, copies ? Versioned::is_copied : 0);
  }
  return make_capsule<Legacy>(std::move(view), where, 0);
}

py::object dlpack_device(py::handle self, Call /*call*/) {
  return py::cast(announced_device(view_of(self)));
}

}  // namespace kokkos_jit::python
