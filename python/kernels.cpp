#include "python/kernels.hpp"

#include <pybind11/stl.h>

#include "python/launching.hpp"
#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

using kernel::Pattern;
using kernel::Source;
using Strings = std::vector<std::string>;

struct FunctionObject {
  PyObject base;
  kernel::Function* function;
};

PyTypeObject* function_type;

kernel::Function& function_of(py::handle object) {
  if (!PyObject_TypeCheck(object.ptr(), function_type)) {
    throw TypeMismatch(
        concat("a kernel is a function of kokkos.compile or kokkos.load, not ", type_name(object)));
  }
  return *reinterpret_cast<FunctionObject*>(object.ptr())->function;
}

std::shared_ptr<Source> make_source(const std::string& text, std::string file, Strings include_dirs,
                                    std::vector<std::pair<std::string, std::string>> defines,
                                    Strings libraries, const std::string& options,
                                    bool is_built_in) {
  auto source = std::make_shared<Source>();
  source->text = replace_all(std::string(without_byte_order_mark(text)), "\r\n", "\n");
  source->file = std::move(file);
  source->include_dirs = std::move(include_dirs);
  source->defines = std::move(defines);
  source->libraries = std::move(libraries);
  source->options.apply((*jit::settings())["OPT"].text);
  source->options.apply(options);
  source->autotune = jit::settings()->autotune();
  source->is_built_in = is_built_in;
  source->check();
  return source;
}

py::list overloads_of(const Source& source) {
  py::list overloads;
  for (const kernel::Overload& overload : source.overloads) {
    py::list parameters;
    for (const kernel::Parameter& parameter : overload.parameters) {
      parameters.append(
          py::make_tuple(parameter.name, parameter.type, lenient_text(parameter.default_value)));
    }
    overloads.append(py::make_tuple(overload.name, overload.result, lenient_text(overload.doc),
                                    parameters, overload.variadic));
  }
  return overloads;
}

PyObject* construct_function(PyTypeObject* type, PyObject* arguments, PyObject* /*keywords*/) {
  return entry([&] {
    const auto [source, name] =
        py::handle(arguments).cast<std::pair<std::shared_ptr<Source>, std::string>>();
    py::object self = checked(type->tp_alloc(type, 0));
    reinterpret_cast<FunctionObject*>(self.ptr())->function = new kernel::Function(source, name);
    return self;
  });
}

void destroy_function(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  delete reinterpret_cast<FunctionObject*>(self)->function;
  type->tp_free(self);
  Py_DECREF(type);
}

// Lays a tuple and a dict out as a vectorcall's arguments.
py::object call_directly(py::handle self, py::handle positional, py::handle keywords) {
  const Then then = Then::run;
  const Py_ssize_t count = PyTuple_GET_SIZE(positional.ptr());
  if (!keywords)
    return launch(function_of(self), Pattern::call, {},
                  {&PyTuple_GET_ITEM(positional.ptr(), 0), count, nullptr}, then);
  const py::tuple names = checked(PySequence_Tuple(keywords.ptr()));
  const py::tuple values = positional + py::tuple(keywords.attr("values")());
  return launch(function_of(self), Pattern::call, {},
                {&PyTuple_GET_ITEM(values.ptr(), 0), count, names.ptr()}, then);
}

PyObject* call_function(PyObject* self, PyObject* positional, PyObject* keywords) {
  return entry([&] { return call_directly(self, positional, keywords); });
}

py::object explain(py::handle self, Call /*call*/) {
  return lenient_text(function_of(self).explain());
}

py::object launch_over(Pattern pattern, Call call, Then then) {
  if (call.positional < 2)
    throw TypeMismatch("a launch takes a policy and a function, and then the function's arguments");
  if (PyUnicode_Check(call.values[0]))
    throw TypeMismatch(
        "a launch takes no label, since the function's name is one; start with the policy");
  return launch(function_of(call.values[1]), pattern, call.values[0],
                {call.values + 2, call.positional - 2, call.keywords}, then);
}

template <Pattern Kind>
py::object parallel(py::handle /*module*/, Call call) {
  return launch_over(Kind, call, Then::run);
}

py::object prepare(py::handle module, Call call) {
  if (call.positional == 0)
    throw TypeMismatch("prepare takes a function or a launcher, and then its arguments");
  const Call rest = {call.values + 1, call.positional - 1, call.keywords};
  constexpr std::pair<const char*, Pattern> launchers[] = {{"parallel_for", Pattern::loop},
                                                           {"parallel_reduce", Pattern::reduce},
                                                           {"parallel_scan", Pattern::scan}};
  for (const auto& [name, pattern] : launchers) {
    if (module.attr(name).ptr() == call.values[0])
      return launch_over(pattern, rest, Then::only_compile);
  }
  return launch(function_of(call.values[0]), Pattern::call, {}, rest, Then::only_compile);
}

PyMethodDef function_methods[] = {
    method<explain>("explain",
                    "explain($self)\n--\n\nThe options, and each kernel's schedule, variant and "
                    "generated source."),
    {},
};

PyMethodDef launch_functions[] = {
    method<parallel<Pattern::loop>>(
        "parallel_for",
        "parallel_for(policy, function, /, *args, **kwargs)\n--\n\n"
        "Call function(indices..., args...) for each index of the policy, in parallel."),
    method<parallel<Pattern::reduce>>(
        "parallel_reduce",
        "parallel_reduce(policy, function, /, *args, reducer=..., **kwargs)\n--\n\n"
        "Call function(indices..., accumulator&, args...) and combine the accumulators.\n\n"
        "With a tuple of reducers there is an accumulator, and a result, for each."),
    method<parallel<Pattern::scan>>(
        "parallel_scan",
        "parallel_scan(policy, function, /, *args, reducer=..., **kwargs)\n--\n\n"
        "Call function(index, partial&, final, args...) as a prefix sum, and give the total."),
    method<prepare>(
        "prepare",
        "prepare(what, /, *args, **kwargs)\n--\n\n"
        "Start compiling what(*args, **kwargs) and return at once; nothing runs.\n\n"
        "`what` is a compiled function, or parallel_for, parallel_reduce or parallel_scan."),
    {},
};

}  // namespace

void define_kernels(py::module_& module) {
  py::class_<Source, std::shared_ptr<Source>>(module, "_Source")
      .def(py::init(&make_source))
      .def("read_interface", [](Source& self) {
        return with_callbacks([&] {
          {
            const Unlocked unlocked;
            self.read_interface(check_interrupts);
          }
          return py::make_tuple(overloads_of(self), self.lists_every_function);
        });
      });
  PyType_Slot slots[] = {slot(Py_tp_new, construct_function),
                         slot(Py_tp_dealloc, destroy_function),
                         slot(Py_tp_call, call_function),
                         slot(Py_tp_methods, function_methods),
                         {}};
  function_type = define_type(module, "_Function", sizeof(FunctionObject), slots);
  if (PyModule_AddFunctions(module.ptr(), launch_functions) != 0) throw py::error_already_set();
  module.def("_gather_streams", [] {
    const Unlocked unlocked;
    gather_streams();
  });
  module.def(
      "fence",
      [] {
        return with_callbacks([] {
          require_running();
          {
            const Unlocked unlocked;
            fence_all();
          }
          return py::none();
        });
      },
      "Wait for all work on the GPU.");
}

}  // namespace kokkos_jit::python
