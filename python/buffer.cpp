#include "python/buffer.hpp"

#include <memory>

#include "python/enums.hpp"
#include "python/foreign.hpp"
#include "runtime/copy.hpp"
#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

static_assert(std::is_same_v<Py_ssize_t, int64_t>);

void end_borrowing(void* state) {
  auto* buffer = static_cast<Py_buffer*>(state);
  with_interpreter([&] { PyBuffer_Release(buffer); });
  delete buffer;
}

// A 64-bit integer arrives as 'l' or 'q', so the letter gives only the kind.
char kind_of(std::string_view format) {
  if (format == "Zf" || format == "Zd") return 'c';
  const auto among = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format[0]) != std::string_view::npos;
  };
  return among("dfe")      ? 'f'
         : among("qlihbn") ? 'i'
         : among("QLIHBN") ? 'u'
         : among("?")      ? 'b'
                           : '\0';
}

DType dtype_of(const Py_buffer& buffer) {
  std::string_view format = buffer.format != nullptr ? buffer.format : "B";
  if (format.starts_with('>') || format.starts_with('!')) {
    if (buffer.itemsize > 1) {
      throw TypeMismatch("the array's byte order is not this machine's; convert it with astype");
    }
    format.remove_prefix(1);
  } else if (format.starts_with('@') || format.starts_with('=') || format.starts_with('<')) {
    format.remove_prefix(1);
  }
  if (const auto dtype = find_dtype(kind_of(format), buffer.itemsize)) return *dtype;
  const char* what = format == "O"              ? "Python objects"
                     : format.starts_with("T{") ? "structured elements"
                                                : "elements";
  throw TypeMismatch(concat("a View cannot hold ", what, " (buffer format '", format, "')"));
}

// What an exported buffer points into. It holds the memory even if C++ resizes the View.
struct Export {
  View view;
  Py_ssize_t strides[max_rank];
  bool is_raw;
};

void check_order(const View& view, int flags) {
  const auto wants = [&](int request) { return (flags & request) == request; };
  const bool c_order = view.type.layout == Layout::right || view.fits(Layout::right);
  if (((!wants(PyBUF_STRIDES) || wants(PyBUF_C_CONTIGUOUS)) && !c_order) ||
      (wants(PyBUF_F_CONTIGUOUS) && !view.fits(Layout::left)) ||
      (wants(PyBUF_ANY_CONTIGUOUS) && !c_order && !view.fits(Layout::left))) {
    throw py::buffer_error(
        concat("'", view.label(), "' is not contiguous in the order that was asked for"));
  }
}

void check_exportable(py::handle self) {
  const View& view = view_of(self);
  if (row(view.type.dtype).format == nullptr) {
    throw TypeMismatch(concat("NumPy and the buffer protocol have no ", row(view.type.dtype).numpy,
                              "; convert with astype, or use DLPack"));
  }
  if (view.residence == Space::host && view.type.space == Space::host) return;
  if (!view_object(self).came_from_buffer || row(view.type.space).host_accessible) {
    prepare_host_access(view, "export to the host");
  }
}

}  // namespace

View import_buffer(py::handle object, const std::string* label) {
  auto* buffer = new Py_buffer;
  if (PyObject_GetBuffer(object.ptr(), buffer, PyBUF_RECORDS_RO) != 0) {
    delete buffer;
    throw py::error_already_set();
  }
  std::unique_ptr<void, void (*)(void*)> held(buffer, end_borrowing);
  const Described array = {buffer->buf,
                           dtype_of(*buffer),
                           Space::host,
                           buffer->readonly != 0,
                           {buffer->shape, static_cast<size_t>(buffer->ndim)},
                           buffer->strides,
                           1};
  return adopt(array, {end_borrowing, held.release(), has_private_memory(object), buffer->obj, 1},
               label);
}

int export_buffer(PyObject* self, Py_buffer* buffer, int flags) {
  buffer->obj = nullptr;
  return status([&] {
    const View& view = view_of(self);
    try {
      check_exportable(self);
    } catch (const TypeMismatch& error) {
      throw py::buffer_error(error.what());
    }
    if ((flags & PyBUF_WRITABLE) != 0 && view.read_only) {
      throw py::buffer_error(concat("'", view.label(), "' is read-only"));
    }
    check_order(view, flags);
    auto* state = new Export{view, {}, (flags & PyBUF_ANY_CONTIGUOUS) == PyBUF_ANY_CONTIGUOUS};
    view_object(self).raw_exports += state->is_raw ? 1 : 0;
    for (int k = 0; k < view.rank(); ++k) state->strides[k] = view.strides[k] * view.element_size();
    const bool shaped = (flags & PyBUF_ND) != 0;
    *buffer = {
        .buf = view.data != nullptr ? view.data : state,
        .obj = Py_NewRef(self),
        .len = view.bytes(),
        .itemsize = view.element_size(),
        .readonly = view.read_only ? 1 : 0,
        .ndim = shaped ? view.rank() : 1,
        .format =
            (flags & PyBUF_FORMAT) != 0 ? const_cast<char*>(row(view.type.dtype).format) : nullptr,
        .shape = shaped && view.rank() > 0 ? state->view.extents : nullptr,
        .strides =
            (flags & PyBUF_STRIDES) == PyBUF_STRIDES && view.rank() > 0 ? state->strides : nullptr,
        .suboffsets = nullptr,
        .internal = state};
  });
}

void release_buffer(PyObject* self, Py_buffer* buffer) {
  const std::unique_ptr<Export> state(static_cast<Export*>(buffer->internal));
  view_object(self).raw_exports -= state->is_raw ? 1 : 0;
}

py::object as_numpy(py::handle self, Call call) {
  static const Parameters parameters("__array__", 0, "dtype", "copy");
  const auto [dtype, copy] = parameters(call);
  check_exportable(self);
  if (dtype && !to_bool(copy, true) && !numpy_dtype(view_of(self).type.dtype).equal(dtype)) {
    throw std::invalid_argument("converting a View to another dtype needs a copy");
  }
  const char* function = to_bool(copy, false) ? "array" : "asarray";
  return py::module_::import("numpy").attr(function)(checked(PyMemoryView_FromObject(self.ptr())),
                                                     dtype ? dtype : py::none());
}

}  // namespace kokkos_jit::python
