// pykokkos-base's complex scalars. They derive from Python's complex, so that NumPy and cmath take
// them too, and they are mutable and so unhashable.

#include "python/native.hpp"
#include "python/scalars.hpp"

namespace kokkos_jit::python {
namespace {

PyTypeObject* single_type;
PyTypeObject* double_type;

Py_complex& value_of(PyObject* self) { return reinterpret_cast<PyComplexObject*>(self)->cval; }

double in_precision(PyTypeObject* type, double part) {
  return PyType_IsSubtype(type, single_type) != 0 ? static_cast<float>(part) : part;
}

PyObject* make(PyTypeObject* type, Py_complex value) {
  PyObject* self = type->tp_alloc(type, 0);
  if (self != nullptr)
    value_of(self) = {in_precision(type, value.real), in_precision(type, value.imag)};
  return self;
}

// Takes over `plain`, a result of Python's own complex type.
PyObject* rebuilt(PyTypeObject* type, PyObject* plain) {
  if (plain == nullptr || !PyComplex_Check(plain)) return plain;
  PyObject* result = make(type, value_of(plain));
  Py_DECREF(plain);
  return result;
}

PyObject* construct(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  return rebuilt(type, PyComplex_Type.tp_new(&PyComplex_Type, arguments, keywords));
}

template <binaryfunc PyNumberMethods::* Operation>
PyObject* arithmetic(PyObject* left, PyObject* right) {
  const bool wide = PyObject_TypeCheck(left, double_type) || PyObject_TypeCheck(right, double_type);
  return rebuilt(wide ? double_type : single_type,
                 (PyComplex_Type.tp_as_number->*Operation)(left, right));
}

template <double Py_complex::* Part>
PyObject* get(PyObject* self, PyObject* /*unused*/) {
  return PyFloat_FromDouble(value_of(self).*Part);
}

template <double Py_complex::* Part>
PyObject* set(PyObject* self, PyObject* number) {
  const double part = PyFloat_AsDouble(number);
  if (part == -1 && PyErr_Occurred() != nullptr) return nullptr;
  value_of(self).*Part = in_precision(Py_TYPE(self), part);
  Py_RETURN_NONE;
}

PyMethodDef methods[] = {
    {"real_const", get<&Py_complex::real>, METH_NOARGS, "The real part."},
    {"real_mutable", get<&Py_complex::real>, METH_NOARGS, "The real part."},
    {"imag_const", get<&Py_complex::imag>, METH_NOARGS, "The imaginary part."},
    {"imag_mutable", get<&Py_complex::imag>, METH_NOARGS, "The imaginary part."},
    {"real_set", set<&Py_complex::real>, METH_O, "Change the real part."},
    {"imag_set", set<&Py_complex::imag>, METH_O, "Change the imaginary part."},
    {},
};

PyTypeObject* define(py::module_& module, const char* name) {
  PyType_Slot slots[] = {
      slot(Py_tp_new, construct),
      slot(Py_tp_methods, methods),
      slot(Py_tp_hash, PyObject_HashNotImplemented),
      slot(Py_tp_richcompare, PyComplex_Type.tp_richcompare),
      slot(Py_nb_add, arithmetic<&PyNumberMethods::nb_add>),
      slot(Py_nb_subtract, arithmetic<&PyNumberMethods::nb_subtract>),
      slot(Py_nb_multiply, arithmetic<&PyNumberMethods::nb_multiply>),
      slot(Py_nb_true_divide, arithmetic<&PyNumberMethods::nb_true_divide>),
      {},
  };
  return define_type(module, name, 0, slots, &PyComplex_Type);
}

}  // namespace

py::object make_complex(DType dtype, double real, double imag) {
  return checked(make(dtype == DType::complex64 ? single_type : double_type, {real, imag}));
}

void define_complex(py::module_& module) {
  single_type = define(module, "complex_float32");
  double_type = define(module, "complex_float64");
}

}  // namespace kokkos_jit::python
