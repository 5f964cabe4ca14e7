// Types and functions defined straight on CPython's API.
#pragma once

#include <array>
#include <initializer_list>
#include <span>

#include "python/calls.hpp"

namespace kokkos_jit::python {

template <class Target>
PyType_Slot slot(int id, Target* target) {
  return {id, const_cast<void*>(reinterpret_cast<const void*>(target))};
}

// Adds the type to `module`, where it stays for good. A `size` of 0 is the base's.
PyTypeObject* define_type(py::handle module, const std::string& name, size_t size,
                          PyType_Slot* slots, PyTypeObject* base = nullptr);

// The arguments of a vectorcall: the positional ones, then one for each name in `keywords`.
struct Call {
  PyObject* const* values;
  Py_ssize_t positional;
  PyObject* keywords;

  Py_ssize_t named() const { return keywords != nullptr ? PyTuple_GET_SIZE(keywords) : 0; }
};

template <py::object (*Function)(py::handle self, Call call)>
PyMethodDef method(const char* name, const char* doc) {
  PyObject* (*function)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*) =
      [](PyObject* self, PyObject* const* values, Py_ssize_t positional, PyObject* keywords) {
        return entry([&] { return Function(self, {values, positional, keywords}); });
      };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function)),
          METH_FASTCALL | METH_KEYWORDS, doc};
}

// `names` are interned, so that comparing pointers usually does.
void match_arguments(const char* function, std::span<PyObject* const> names, size_t required,
                     Call call, std::span<py::handle> found);

template <size_t Count>
class Parameters {
 public:
  template <class... Names>
  Parameters(const char* function, size_t required, Names... names)
      : function_(function), required_(required), names_{PyUnicode_InternFromString(names)...} {}

  // Null for an optional one that is absent or None.
  std::array<py::handle, Count> operator()(Call call) const {
    std::array<py::handle, Count> found;
    match_arguments(function_, names_, required_, call, found);
    return found;
  }

 private:
  const char* function_;
  size_t required_;
  std::array<PyObject*, Count> names_;
};

template <class... Names>
Parameters(const char*, size_t, Names...) -> Parameters<sizeof...(Names)>;

bool to_bool(py::handle object, bool absent);

}  // namespace kokkos_jit::python
