#include "python/foreign.hpp"

#include <cstring>

#include "python/array_interface.hpp"
#include "python/buffer.hpp"
#include "python/dlpack.hpp"
#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

// Asking the type does not run a property, which may raise or synchronize.
bool has_interface(py::handle object, const char* name) {
  return py::hasattr(py::type::handle_of(object), name) || py::hasattr(object, name);
}
bool has_cuda_interface(py::handle object) {
  return has_interface(object, "__cuda_array_interface__");
}
bool has_host_interface(py::handle object) { return has_interface(object, "__array_interface__"); }

// The heads of NumPy's array and dtype objects, which its ABI fixes in versions 1 and 2.
struct NumpyDType {
  PyObject base;
  PyTypeObject* scalar_type;
  char kind;
  char letter;
  char byte_order;
};

struct NumpyArray {
  PyObject base;
  void* data;
  int rank;
  int64_t* shape;
  int64_t* strides;
  PyObject* parent;
  NumpyDType* dtype;
  int flags;
};

// Spares the format string of the buffer protocol, which takes longer than a launch. An unusual
// array goes that way after all, and is refused there.
std::optional<Described> describe_numpy(py::handle object) {
  constexpr int writable = 0x400;
  const auto& array = *reinterpret_cast<const NumpyArray*>(object.ptr());
  refuse_masked(object);
  const std::optional<DType> dtype = numpy_elements(object);
  if (!dtype) return std::nullopt;
  // The sign bit marks a broadcast result, which the buffer protocol calls read-only.
  return Described{array.data,
                   *dtype,
                   Space::host,
                   (array.flags & writable) == 0 || array.flags < 0,
                   {array.shape, static_cast<size_t>(array.rank)},
                   array.strides,
                   1};
}

// Makes the checks that every protocol needs. The View has no share in the memory.
View checked_view(const Described& array) {
  require_available(array.space);
  View view(ViewType{array.dtype, array.space, Layout::right, Trait::managed, 0, false});
  view.set_shape(array.shape);
  view.data = array.data;
  view.read_only = array.read_only;
  if (view.size() == 0) return view;

  const int64_t size = view.element_size();
  auto offsets = reinterpret_cast<intptr_t>(array.data);
  for (int k = 0; array.strides != nullptr && k < view.rank(); ++k) {
    if (view.extents[k] == 1) continue;
    const int64_t bytes = array.strides[k] * array.stride_bytes;
    offsets |= bytes;
    view.strides[k] = bytes >> std::countr_zero(static_cast<uint64_t>(size));
  }
  if ((offsets & (size - 1)) != 0) {
    throw std::invalid_argument(
        concat("the array is misaligned: its address and strides must be multiples of ", size,
               " bytes; wrap a copy of it"));
  }
  if (array.data == nullptr) throw std::invalid_argument("the array has elements but no memory");
  view.infer_layout();
  return view;
}

}  // namespace

// By name, so that NumPy need not be imported.
bool is_numpy_array(py::handle object) {
  static const PyTypeObject* ndarray = nullptr;
  for (const PyTypeObject* type = Py_TYPE(object.ptr()); type != nullptr; type = type->tp_base) {
    if (ndarray == nullptr && std::strcmp(type->tp_name, "numpy.ndarray") == 0) ndarray = type;
    if (type == ndarray) return true;
  }
  return false;
}

std::optional<DType> numpy_elements(py::handle array) {
  constexpr std::string_view letters = "bhilBHILfdFD?e";  // in the order of DType
  const NumpyDType& dtype = *reinterpret_cast<const NumpyArray*>(array.ptr())->dtype;
  const size_t number = letters.find(dtype.letter);
  // Other packages' dtypes reuse letters.
  if (number == std::string_view::npos || dtype.byte_order == '>' ||
      dtype.kind != dtype_rows[number].kind)
    return std::nullopt;
  return static_cast<DType>(number);
}

void refuse_masked(py::handle object) {
  // A subclass that Python code defines has the name alone.
  for (const PyTypeObject* type = Py_TYPE(object.ptr());
       (type->tp_flags & Py_TPFLAGS_HEAPTYPE) != 0; type = type->tp_base) {
    static Imported is_masked("numpy.ma", "is_masked");
    if (std::strcmp(type->tp_name, "MaskedArray") == 0 && is_masked()(object).cast<bool>()) {
      throw TypeMismatch(
          "the array has masked elements, and a View has no mask; pass its filled() or its data");
    }
  }
}

bool has_private_memory(py::handle object) {
  constexpr int owns_data = 0x4;
  for (PyObject* link = object.ptr(); link != nullptr;) {
    if (is_numpy_array(link)) {
      const auto& array = *reinterpret_cast<const NumpyArray*>(link);
      if ((array.flags & owns_data) != 0) return true;
      link = array.parent;
    } else if (PyMemoryView_Check(link)) {
      link = PyMemoryView_GET_BASE(link);
    } else {
      return is_view(link) ? !memory::has_unknown_origin(view_of(link).record)
                           : PyBytes_Check(link) || PyByteArray_Check(link);
    }
  }
  return false;
}

Owner holding(py::handle object) {
  return {
      .release =
          [](void* held) { with_interpreter([&] { Py_DECREF(static_cast<PyObject*>(held)); }); },
      .state = object.inc_ref().ptr(),
      .is_private = has_private_memory(object),
      .lender = object.ptr(),
      .references = 1};
}

bool has_dlpack(py::handle object) {
  static PyObject* const name = PyUnicode_InternFromString("__dlpack__");
  return PyObject_HasAttr(reinterpret_cast<PyObject*>(Py_TYPE(object.ptr())), name) != 0;
}

bool is_array(py::handle object) {
  return PyObject_CheckBuffer(object.ptr()) != 0 || PyCapsule_CheckExact(object.ptr()) ||
         has_dlpack(object) || has_cuda_interface(object) || has_host_interface(object);
}

View as_view(py::handle object, const std::string* label) {
  if (is_view(object)) return view_of(object);
  if (is_numpy_array(object)) {
    const std::optional<Described> array = describe_numpy(object);
    return array ? adopt(*array, holding(object), label) : import_buffer(object, label);
  }
  if (PyCapsule_CheckExact(object.ptr()) || has_dlpack(object)) return import_dlpack(object, label);
  if (has_cuda_interface(object)) return import_cuda_interface(object, label);
  if (PyObject_CheckBuffer(object.ptr()) != 0) return import_buffer(object, label);
  if (has_host_interface(object)) return import_host_interface(object, label);
  throw TypeMismatch(concat("expected an array, not ", type_name(object),
                            ": it has neither the buffer protocol, DLPack nor an array interface"));
}

View as_borrowed_view(py::handle object) {
  const std::optional<Described> array =
      is_numpy_array(object) && has_private_memory(object) ? describe_numpy(object) : std::nullopt;
  return array ? checked_view(*array) : as_view(object);
}

View adopt(const Described& array, Owner owner, const std::string* label) {
  try {
    View view = checked_view(array);
    view.record = memory::borrow(owner, label != nullptr ? *label : class_of(view.type).label);
    return view;
  } catch (...) {
    owner.release(owner.state);
    throw;
  }
}

}  // namespace kokkos_jit::python
