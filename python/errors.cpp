// C++ exceptions -> Python's.

#include <system_error>

#include "jit/queue.hpp"
#include "python/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/kernel/diagnostics.hpp"

namespace kokkos_jit::python {
namespace {

PyObject* compile_error;
PyObject* call_error;
PyObject* compile_warning;
PyObject* shape_error;
PyObject* rank_error;
PyObject* unavailable_error;
PyObject* index_count_error;
PyObject* range_error;

template <class... Bases>
PyObject* define(py::module_& module, const char* name, const char* doc, Bases... bases) {
  const py::tuple parents = py::make_tuple(py::handle(bases)...);
  py::object type = checked(PyErr_NewExceptionWithDoc((std::string("kokkos.") + name).c_str(), doc,
                                                      parents.ptr(), nullptr));
  module.attr(name) = type;
  return type.release().ptr();
}

void set_from(PyObject* type, const std::exception& error) {
  PyErr_SetObject(type, lenient_text(error.what()).ptr());
}

void set_with_place(const kernel::SourceError& error) {
  const py::handle type = error.in_call ? call_error : compile_error;
  const py::object raised = type(lenient_text(error.what()));
  raised.attr("file") = lenient_text(error.diagnosis.file);
  if (error.diagnosis.line != 0) raised.attr("line") = error.diagnosis.line;
  raised.attr("message") = lenient_text(error.diagnosis.message);
  raised.attr("output") = lenient_text(error.output);
  PyErr_SetObject(type.ptr(), raised.ptr());
}

template <class Error>
bool is(const std::exception& error) {
  return dynamic_cast<const Error*>(&error) != nullptr;
}

PyObject* python_type(const std::exception& error) {
  if (is<jit::CompileError>(error)) return compile_error;
  if (is<RankMismatch>(error)) return rank_error;
  if (is<ShapeMismatch>(error)) return shape_error;
  if (is<Unavailable>(error)) return unavailable_error;
  if (is<WrongIndexCount>(error)) return index_count_error;
  if (is<DoesNotFit>(error)) return range_error;
  if (is<NotFinite>(error)) return PyExc_FloatingPointError;
  if (is<DivisionByZero>(error)) return PyExc_ZeroDivisionError;
  if (is<std::overflow_error>(error)) return PyExc_OverflowError;
  if (is<TypeMismatch>(error)) return PyExc_TypeError;
  if (is<OutOfMemory>(error) || is<std::bad_alloc>(error)) return PyExc_MemoryError;
  if (is<std::invalid_argument>(error) || is<std::domain_error>(error) ||
      is<std::length_error>(error))
    return PyExc_ValueError;
  if (is<std::out_of_range>(error)) return PyExc_IndexError;
  if (is<std::system_error>(error)) return PyExc_OSError;
  return PyExc_RuntimeError;
}

}  // namespace

void set_error() noexcept {
  try {
    throw;
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const kernel::SourceError& error) {
    set_with_place(error);
  } catch (const HelpShown&) {
    PyErr_SetNone(PyExc_SystemExit);
  } catch (const std::exception& error) {
    set_from(python_type(error), error);
  }
}

void warn_about_source(const std::string& message) {
  if (PyErr_WarnFormat(compile_warning, 1, "%U", lenient_text(message).ptr()) != 0)
    throw py::error_already_set();
}

void CallbackErrors::report(py::error_already_set& error, py::handle callback) {
  if (innermost != nullptr && !innermost->first_) {
    innermost->first_ = error;
  } else {
    error.discard_as_unraisable(py::reinterpret_borrow<py::object>(callback));
  }
}

void define_errors(py::module_& module) {
  compile_error =
      define(module, "CompileError", "Code could not be compiled or loaded.", PyExc_RuntimeError);
  for (const char* name : {"file", "line", "message", "output"})
    py::handle(compile_error).attr(name) = py::none();
  call_error = define(module, "CallError", "A function does not compile for these arguments.",
                      compile_error, PyExc_TypeError);
  compile_warning = define(module, "CompileWarning", "The compiler doubts a line of a source.",
                           PyExc_UserWarning);
  shape_error = define(module, "ShapeError", "Two arrays' shapes do not match.", PyExc_ValueError,
                       PyExc_RuntimeError);
  rank_error =
      define(module, "RankError", "Two arrays' ranks do not match.", shape_error, PyExc_TypeError);
  unavailable_error = define(module, "UnavailableError", "This build of Kokkos lacks that space.",
                             PyExc_ValueError, PyExc_RuntimeError, PyExc_AttributeError);
  index_count_error =
      define(module, "IndexCountError", "The number of indices does not suit the rank.",
             PyExc_IndexError, PyExc_TypeError);
  range_error = define(module, "RangeError", "A number does not fit its type.", PyExc_OverflowError,
                       PyExc_TypeError);
  py::register_local_exception_translator([](std::exception_ptr error) {
    try {
      std::rethrow_exception(std::move(error));
    } catch (const std::exception&) {
      set_error();
    }
  });
}

}  // namespace kokkos_jit::python
