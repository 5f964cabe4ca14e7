#include "python/tools.hpp"

#include <pybind11/stl.h>

#include "runtime/errors.hpp"
#include "runtime/tools.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

struct DeviceInfo {
  size_t id = 0;
};

// By event. The GIL guards them.
std::vector<PyObject*> callbacks;

struct ToPython {
  py::object operator()(std::string_view text) const { return lenient_text(text); }
  py::object operator()(const void* pointer) const {
    return pointer != nullptr ? py::capsule(pointer) : py::object(py::none());
  }
  py::object operator()(const auto& value) const {
    return py::cast(value, py::return_value_policy::copy);
  }
};

uint64_t call(const py::object& callback, size_t event,
              std::span<const tools::Argument> arguments) {
  py::tuple values(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) values[i] = std::visit(ToPython(), arguments[i]);
  const py::object result = callback(*values);
  if (!tools::wants_id(event) || result.is_none()) return 0;
  return PyLong_AsUnsignedLongLongMask(checked(PyNumber_Index(result.ptr())).ptr());
}

uint64_t listener(size_t event, std::span<const tools::Argument> arguments) noexcept {
  uint64_t id = 0;
  with_interpreter([&] {
    const auto callback = py::reinterpret_borrow<py::object>(callbacks[event]);
    const InCallback scope;
    try {
      if (callback && scope.may_run()) id = call(callback, event, arguments);
    } catch (const std::exception&) {
      set_error();
      py::error_already_set error;
      CallbackErrors::report(error, callback);
    }
  });
  return id;
}

void set_callback(size_t event, const py::object& callback) {
  if (!callback.is_none() && PyCallable_Check(callback.ptr()) == 0) {
    throw TypeMismatch(concat("a callback is callable or None, not ", type_name(callback)));
  }
  tools::listen(event, callback.is_none() ? nullptr : listener);
  Py_XSETREF(callbacks[event], callback.is_none() ? nullptr : callback.inc_ref().ptr());
}

tools::SpaceHandle make_handle(const std::string& name) {
  if (name.size() > 63) throw std::invalid_argument("a space's name has at most 63 bytes");
  return {name};
}

template <class Result, class... Parameters>
auto raising_event(Result (*function)(Parameters...)) {
  return [function](Parameters... parameters) {
    return with_callbacks([&]() -> py::object {
      if (!is_finalized()) require_running();
      if constexpr (std::is_void_v<Result>) {
        function(parameters...);
        return py::none();
      } else {
        return py::cast(function(parameters...));
      }
    });
  };
}

}  // namespace

void clear_callbacks() {
  for (size_t event = 0; event < callbacks.size(); ++event) {
    if (callbacks[event] != nullptr) set_callback(event, py::none());
  }
}

void define_tools(py::module_& module) {
  py::module_ tools =
      module.def_submodule("tools", "Kokkos Tools: regions, sections and callbacks.");
  py::class_<tools::SpaceHandle>(tools, "SpaceHandle")
      .def(py::init(&make_handle), py::arg("name") = "")
      .def_property(
          "name", [](const tools::SpaceHandle& self) { return self.name; },
          [](tools::SpaceHandle& self, const std::string& name) { self = make_handle(name); });
  py::class_<DeviceInfo>(tools, "DeviceInfo")
      .def(py::init())
      .def_readonly("deviceID", &DeviceInfo::id);

  tools.def("profile_library_loaded", [] {
    return tools::is_active() ||
           std::ranges::any_of(callbacks, [](PyObject* set) { return set != nullptr; });
  });
  tools.def("push_region", raising_event(tools::push_region), py::arg("name"));
  tools.def("pop_region", raising_event(tools::pop_region));
  tools.def("create_profile_section", raising_event(tools::create_section), py::arg("name"));
  tools.def("start_section", raising_event(tools::start_section), py::arg("id"));
  tools.def("stop_section", raising_event(tools::stop_section), py::arg("id"));
  tools.def("destroy_profile_section", raising_event(tools::destroy_section), py::arg("id"));
  tools.def("mark_event", raising_event(tools::mark_event), py::arg("name"));
  tools.def("declare_metadata", raising_event(tools::declare_metadata), py::arg("key"),
            py::arg("value"));

  for (const std::string_view name : tools::event_names()) {
    tools.def(
        concat("set_", name, "_callback").c_str(),
        [event = callbacks.size()](const py::object& callback) { set_callback(event, callback); },
        py::arg("callback"));
    callbacks.push_back(nullptr);
  }
}

}  // namespace kokkos_jit::python
