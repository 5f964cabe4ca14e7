// Asking a producer to order the streams itself takes many times as long as a launch. So where its
// stream can be had quickly, it is asked for no ordering, and we do that.

#include "python/producers.hpp"

#include "python/dlpack_abi.hpp"
#include "python/scalars.hpp"
#include "runtime/errors.hpp"
#include "runtime/memory.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

using dlpack::Exchange;

template <const char* Name>
py::handle interned() {
  static PyObject* const text = PyUnicode_InternFromString(Name);
  return text;
}
constexpr char exchange_name[] = "__dlpack_c_exchange_api__";
constexpr char dlpack_name[] = "__dlpack__";
constexpr char gradient_name[] = "requires_grad";
constexpr char negated_name[] = "is_neg";
constexpr char conjugated_name[] = "is_conj";
constexpr char pointer_name[] = "ptr";

device::Stream unless_legacy(uintptr_t stream) {
  return stream > 1 ? reinterpret_cast<device::Stream>(stream) : nullptr;
}

py::handle imported(const char* module) {
  return PyDict_GetItemString(PyImport_GetModuleDict(), module);
}

// Not an inherited one: a subclass may mean something else by its data.
const Exchange* exchange_of(py::handle array) {
  PyObject* const members = Py_TYPE(array.ptr())->tp_dict;
  PyObject* const capsule =
      members != nullptr ? PyDict_GetItem(members, interned<exchange_name>().ptr()) : nullptr;
  if (PyCapsule_IsValid(capsule, Exchange::name) == 0) return nullptr;
  const auto* exchange =
      static_cast<const Exchange*>(PyCapsule_GetPointer(capsule, Exchange::name));
  while (exchange != nullptr && exchange->major != 1) exchange = exchange->older;
  return exchange;
}

device::Stream stream_of(const Exchange& exchange) {
  void* stream = nullptr;
  if (exchange.current_stream(row(Space::cuda).dlpack_device, device::id(), &stream) != 0)
    throw py::error_already_set();
  return unless_legacy(reinterpret_cast<uintptr_t>(stream));
}

bool is_cupys(py::handle array) {
  static Imported array_class("cupy", "ndarray");
  return std::string_view(Py_TYPE(array.ptr())->tp_name).ends_with("ndarray") && imported("cupy") &&
         py::type::handle_of(array).is(array_class());
}

device::Stream cupys_stream() {
  static Imported current("cupy.cuda", "get_current_stream");
  return unless_legacy(to_index(current()().attr(interned<pointer_name>())));
}

device::Stream pytorchs_stream() {
  static Imported current("torch.cuda", "current_stream");
  return unless_legacy(to_index(current()().attr("cuda_stream")));
}

// PyTorch keeps a conjugation or negation apart from the data, and hands that data out as it is.
bool is_lazy(py::handle array) {
  const auto says = [&](py::handle method) {
    const py::object found = py::getattr(array, method, py::none());
    return !found.is_none() && found().ptr() == Py_True;
  };
  return says(interned<negated_name>()) || says(interned<conjugated_name>());
}

// Null for an array that `__dlpack__` would refuse, so that it gives the reason.
py::object through_exchange(const Exchange& exchange, py::handle array) {
  if (py::getattr(array, interned<gradient_name>(), Py_False).ptr() == Py_True) return {};
  dlpack::Versioned* managed = nullptr;
  if (exchange.export_unordered(array.ptr(), &managed) != 0) {
    PyErr_Clear();
    return {};
  }
  py::object capsule = dlpack::capsule_of(managed);
  if (row(space_of(managed->tensor.device_type)).runs_on_device)
    wait_for_stream(stream_of(exchange));
  return capsule;
}

// Null for a CuPy from before DLPack 1.0.
py::object from_cupy(py::handle array) {
  static PyObject* const keywords = Py_BuildValue("(NN)", PyUnicode_InternFromString("stream"),
                                                  PyUnicode_InternFromString("max_version"));
  static PyObject* const unordered = PyLong_FromLong(-1);
  static PyObject* const version = Py_BuildValue("(ii)", 1, 1);
  require_available(Space::cuda);
  PyObject* const arguments[] = {array.ptr(), unordered, version};
  auto capsule = py::reinterpret_steal<py::object>(
      PyObject_VectorcallMethod(interned<dlpack_name>().ptr(), arguments, 1, keywords));
  if (capsule) {
    wait_for_stream(cupys_stream());
  } else {
    PyErr_Clear();
  }
  return capsule;
}

py::object by_protocol(py::handle producer) {
  const py::tuple where = producer.attr("__dlpack_device__")();
  py::dict options;
  if (row(space_of(to_index(where[0]))).runs_on_device) {
    options["stream"] = std::max<uintptr_t>(reinterpret_cast<uintptr_t>(device::stream()), 1);
  }
  try {
    return producer.attr("__dlpack__")(py::arg("max_version") = py::make_tuple(1, 1), **options);
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    return producer.attr("__dlpack__")(**options);
  }
}

}  // namespace

Space space_of(int64_t device_type) {
  const auto* found = std::ranges::find(space_rows, device_type, &SpaceRow::dlpack_device);
  if (device_type == 0 || found == space_rows.end()) {
    throw Unavailable(concat("no Kokkos memory space is DLPack's device type ", device_type));
  }
  const auto space = static_cast<Space>(found - space_rows.begin());
  // Any build can read pinned memory.
  if (!is_available(space) && !found->runs_on_device) return Space::host;
  require_available(space);
  return space;
}

py::object ask_for_capsule(py::handle producer) {
  py::object capsule;
  if (is_cupys(producer)) {
    capsule = from_cupy(producer);
  } else if (is_lazy(producer)) {
    throw py::buffer_error(
        "the tensor has a pending conjugation or negation; call resolve_conj() and resolve_neg()");
  } else if (const Exchange* exchange = exchange_of(producer)) {
    capsule = through_exchange(*exchange, producer);
  }
  return capsule ? capsule : by_protocol(producer);
}

std::optional<device::Stream> current_stream(py::handle array) {
  if (is_cupys(array)) return cupys_stream();
  if (const Exchange* exchange = exchange_of(array)) return stream_of(*exchange);
  if (py::hasattr(array, "is_cuda")) return pytorchs_stream();
  // JAX names none, and does not work on the legacy stream.
  const py::object stream =
      py::getattr(array, "__cuda_array_interface__", py::dict()).attr("get")("stream");
  return stream.is_none() ? std::nullopt : std::optional(unless_legacy(to_index(stream)));
}

std::vector<device::Stream> current_streams_of_libraries() {
  static Imported pytorch_has_started("torch.cuda", "is_initialized");
  std::vector<device::Stream> streams;
  if (imported("cupy")) streams.push_back(cupys_stream());
  if (imported("torch") && pytorch_has_started()().ptr() == Py_True)
    streams.push_back(pytorchs_stream());
  return streams;
}

std::optional<device::Stream> wait_for_producer(py::handle array) {
  const std::optional<device::Stream> theirs = current_stream(array);
  if (theirs) {
    wait_for_stream(*theirs);
  } else if (py::hasattr(array, "__dlpack_device__")) {
    by_protocol(array);
  }
  return theirs;
}

void wait_for_stream(device::Stream theirs) {
  if (theirs != nullptr) device::order(theirs, device::stream());
}

}  // namespace kokkos_jit::python
