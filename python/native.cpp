#include "python/native.hpp"

#include <algorithm>

#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {

PyTypeObject* define_type(py::handle module, const std::string& name, size_t size,
                          PyType_Slot* slots, PyTypeObject* base) {
  // Before Python 3.11 the type keeps this very pointer.
  const auto* full_name = new std::string("kokkos.libpykokkos." + name);
  PyType_Spec spec = {full_name->c_str(), static_cast<int>(size), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  for (const PyType_Slot* one = slots; one->slot != 0; ++one) {
    if (one->slot == Py_tp_traverse) spec.flags |= Py_TPFLAGS_HAVE_GC;
  }
  py::object type = checked(PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(base)));
  module.attr(name.c_str()) = type;
  return reinterpret_cast<PyTypeObject*>(type.release().ptr());
}

void match_arguments(const char* function, std::span<PyObject* const> names, size_t required,
                     Call call, std::span<py::handle> found) {
  if (call.positional > std::ssize(names)) {
    throw TypeMismatch(
        concat(function, "() takes at most ", names.size(), " arguments, not ", call.positional));
  }
  std::copy_n(call.values, call.positional, found.begin());
  for (Py_ssize_t i = 0; i < call.named(); ++i) {
    PyObject* keyword = PyTuple_GET_ITEM(call.keywords, i);
    auto name = std::ranges::find(names, keyword);
    if (name == names.end()) {
      name = std::ranges::find_if(
          names, [&](PyObject* text) { return PyUnicode_Compare(text, keyword) == 0; });
    }
    if (name == names.end() || found[name - names.begin()]) {
      throw TypeMismatch(concat(
          function, name == names.end() ? "() has no parameter '" : "() got two values for '",
          std::string(py::str(keyword)), "'"));
    }
    found[name - names.begin()] = call.values[call.positional + i];
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (i < required && !found[i]) {
      throw TypeMismatch(
          concat(function, "() needs the argument '", std::string(py::str(names[i])), "'"));
    }
    if (i >= required && found[i].ptr() == Py_None) found[i] = py::handle();
  }
}

bool to_bool(py::handle object, bool absent) {
  if (!object) return absent;
  const int truth = PyObject_IsTrue(object.ptr());
  if (truth < 0) throw py::error_already_set();
  return truth != 0;
}

}  // namespace kokkos_jit::python
