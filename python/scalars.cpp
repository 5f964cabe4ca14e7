#include "python/scalars.hpp"

#include <array>
#include <cstring>
#include <limits>

#include "kokkos_jit/element.hpp"
#include "python/enums.hpp"
#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

template <class Real>
using Pair = std::array<Real, 2>;

// Calls `visitor` with a value of the C++ type of `dtype`.
template <class Visitor>
auto visit(DType dtype, const Visitor& visitor) {
  switch (dtype) {
    case DType::int8:  // NOLINT(bugprone-branch-clone): the types differ
      return visitor(int8_t());
    case DType::int16:
      return visitor(int16_t());
    case DType::int32:
      return visitor(int32_t());
    case DType::int64:
      return visitor(int64_t());
    case DType::uint8:
      return visitor(uint8_t());
    case DType::uint16:
      return visitor(uint16_t());
    case DType::uint32:
      return visitor(uint32_t());
    case DType::uint64:
      return visitor(uint64_t());
    case DType::float32:
      return visitor(float());
    case DType::complex64:
      return visitor(Pair<float>());
    case DType::complex128:
      return visitor(Pair<double>());
    case DType::boolean:
      return visitor(bool());
    case DType::float16:
      return visitor(Float16());
    case DType::bfloat16:
      return visitor(BFloat16());
    default:
      return visitor(double());
  }
}

template <class Element>
constexpr bool is_pair = requires { typename Element::value_type; };

[[noreturn]] void refuse(DType dtype, py::handle value) {
  if (PyErr_Occurred() != nullptr && PyErr_ExceptionMatches(PyExc_TypeError) == 0)
    throw py::error_already_set();
  PyErr_Clear();
  throw TypeMismatch(concat("cannot store a ", type_name(value), " as ", row(dtype).numpy));
}

template <class Integer>
Integer to_integer(DType dtype, py::handle value) {
  // NumPy's bool has no __index__.
  if (is_bool(value)) {
    return static_cast<Integer>(PyObject_IsTrue(value.ptr()));
  }
  const auto whole = py::reinterpret_steal<py::object>(PyNumber_Index(value.ptr()));
  if (!whole) refuse(dtype, value);
  using Wide = std::conditional_t<std::is_same_v<Integer, uint64_t>, uint64_t, int64_t>;
  const Wide wide = std::is_signed_v<Wide> ? PyLong_AsLongLong(whole.ptr())
                                           : PyLong_AsUnsignedLongLong(whole.ptr());
  const auto narrow = static_cast<Integer>(wide);
  if ((wide == static_cast<Wide>(-1) && PyErr_Occurred() != nullptr) ||
      (static_cast<Wide>(narrow) != wide && !std::is_same_v<Integer, bool>)) {
    PyErr_Clear();
    throw DoesNotFit(concat(std::string(py::repr(value)), " does not fit in ", row(dtype).numpy));
  }
  return narrow;
}

template <class Element>
Element convert(DType dtype, py::handle value) {
  if constexpr (std::is_integral_v<Element>) {
    return to_integer<Element>(dtype, value);
  } else if constexpr (is_pair<Element>) {
    using Real = typename Element::value_type;
    const Py_complex number = PyComplex_AsCComplex(value.ptr());
    if (number.real == -1 && PyErr_Occurred() != nullptr) refuse(dtype, value);
    return {static_cast<Real>(number.real), static_cast<Real>(number.imag)};
  } else {
    if (PyFloat_CheckExact(value.ptr()))
      return static_cast<Element>(PyFloat_AS_DOUBLE(value.ptr()));
    // NumPy's complex scalars would drop their imaginary part.
    const std::string_view name = Py_TYPE(value.ptr())->tp_name;
    if (name.find("complex") != std::string_view::npos || name == "numpy.clongdouble")
      refuse(dtype, value);
    const double number = PyFloat_AsDouble(value.ptr());
    if (number == -1 && PyErr_Occurred() != nullptr) refuse(dtype, value);
    return static_cast<Element>(number);
  }
}

}  // namespace

py::object load(DType dtype, const void* element) {
  return visit(dtype, [&]<class Element>(Element value) -> py::object {
    if constexpr (std::is_same_v<Element, bool>) {
      return py::bool_(*static_cast<const uint8_t*>(element) != 0);
    } else {
      std::memcpy(static_cast<void*>(&value), element, sizeof value);
      if constexpr (std::is_integral_v<Element>) {
        return py::int_(value);
      } else if constexpr (is_pair<Element>) {
        return make_complex(dtype, value[0], value[1]);
      } else {
        return py::float_(static_cast<double>(value));
      }
    }
  });
}

Scalar to_scalar(DType dtype, py::handle value) {
  return visit(dtype, [&]<class Element>(Element /*tag*/) {
    const auto element = convert<Element>(dtype, value);
    Scalar scalar;
    std::memcpy(scalar.bytes, &element, sizeof element);
    return scalar;
  });
}

DType scalar_dtype(py::handle number) {
  if (PyBool_Check(number.ptr())) return DType::boolean;
  if (PyComplex_Check(number.ptr()))
    return type_name(number).ends_with("complex_float32") ? DType::complex64 : DType::complex128;
  if (PyFloat_Check(number.ptr())) return DType::float64;
  if (const py::object dtype = py::getattr(number, "dtype", py::none()); !dtype.is_none())
    return to_enum<DType>(dtype);
  return PyIndex_Check(number.ptr()) != 0 ? DType::int64 : DType::float64;
}

int64_t to_index(py::handle object) {
  const Py_ssize_t index = PyNumber_AsSsize_t(object.ptr(), nullptr);
  if (index == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
  return index;
}

}  // namespace kokkos_jit::python
