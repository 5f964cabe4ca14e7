#include "python/enums.hpp"

#include <vector>

#include "runtime/errors.hpp"
#include "runtime/memory.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

// One for each name. They live as long as the process.
struct Member {
  PyObject* object;
  std::string name;
  uint8_t value;
};

struct EnumClass {
  const char* name = nullptr;
  PyObject* type = nullptr;
  std::vector<Member> members;  // the canonical ones first, in order

  const Member* find(py::handle object) const {
    for (const Member& member : members) {
      if (member.object == object.ptr()) return &member;
    }
    return nullptr;
  }
  const Member* find(std::string_view text) const {
    const std::string wanted = lowercase(trim(text));
    for (const Member& member : members) {
      if (lowercase(member.name) == wanted) return &member;
    }
    return nullptr;
  }
  bool includes(py::handle object) const { return py::type::handle_of(object).ptr() == type; }
};

template <class Enum>
EnumClass enum_class;

std::string shown(py::handle object) { return py::repr(object); }

uint8_t value_of(const EnumClass& kind, size_t count, py::handle object) {
  if (PyUnicode_Check(object.ptr())) {
    if (const Member* member = kind.find(std::string(py::str(object)))) return member->value;
  } else if (kind.includes(object) ||
             (PyIndex_Check(object.ptr()) != 0 && !is_enum_member(object))) {
    const Py_ssize_t value = PyNumber_AsSsize_t(object.ptr(), nullptr);
    if (value == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
    if (value >= 0 && static_cast<size_t>(value) < count) return static_cast<uint8_t>(value);
  } else {
    throw TypeMismatch(concat("expected a kokkos.", kind.name, ", not ", shown(object)));
  }
  std::vector<std::string_view> names(count);
  for (size_t i = 0; i < count; ++i) names[i] = kind.members[i].name;
  throw std::invalid_argument(
      concat(shown(object), " is not a kokkos.", kind.name, "; there are ", join(names, ", ")));
}

// kokkos.OpenMP and kokkos.Serial are both HostSpace, yet each is an object of its own.
Backend backend_of_space(py::handle object) {
  if (const Member* alias = enum_class<Space>.find(object)) {
    if (const Member* same = enum_class<Backend>.find(alias->name))
      return static_cast<Backend>(same->value);
  }
  const auto space = to_enum<Space>(object);
  if (!row(space).runs_on_device) return default_host_backend();
  const auto* found = std::ranges::find_if(backend_rows, [&](const BackendRow& backend) {
    return row(space).name.starts_with(backend.name) && backend.memory != Space::host;
  });
  return static_cast<Backend>(found - backend_rows.begin());
}

// Here a name means what it does in NumPy, unless Kokkos's bindings have their own meaning for it.
std::optional<DType> dtype_from_numpy(py::handle object) {
  const bool is_text = PyUnicode_Check(object.ptr());
  if (is_text ? enum_class<DType>.find(std::string(py::str(object))) != nullptr
              : PyIndex_Check(object.ptr()) != 0) {
    return std::nullopt;
  }
  if (std::string(py::str(object)).starts_with("torch.")) {
    return to_enum<DType>(py::str(object).attr("removeprefix")("torch."));
  }
  py::object dtype;
  try {
    dtype = py::module_::import("numpy").attr("dtype")(object);
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    return std::nullopt;
  }
  const char kind = std::string(py::str(dtype.attr("kind")))[0];
  if (kind == 'V' && std::string(py::str(dtype)) == "bfloat16") return DType::bfloat16;
  const auto found = find_dtype(kind, dtype.attr("itemsize").cast<int64_t>());
  if (found && dtype.attr("isnative").cast<bool>()) return found;
  throw TypeMismatch(concat("a View cannot hold elements of ", shown(dtype)));
}

// Working it out takes longer than making a View. Names, NumPy's dtypes and built-in types are few
// and never change their meaning.
template <class Find>
DType remembered_dtype(py::handle object, const Find& find) {
  PyObject* const key = object.ptr();
  const bool is_lasting =
      PyType_Check(key)
          ? (PyType_GetFlags(reinterpret_cast<PyTypeObject*>(key)) & Py_TPFLAGS_HEAPTYPE) == 0
          : PyUnicode_CheckExact(key) ||
                std::string_view(Py_TYPE(key)->tp_name).starts_with("numpy.dtype");
  if (!is_lasting) return find();
  static PyObject* const known = PyDict_New();
  if (PyObject* number = PyDict_GetItem(known, key))
    return static_cast<DType>(PyLong_AsLong(number));
  const DType dtype = find();
  py::reinterpret_borrow<py::dict>(known)[object] = static_cast<int>(dtype);
  return dtype;
}

// Numbers are equal to members, as scripts for pykokkos-base expect; other enums' members are not.
py::object equals(const py::object& self, const py::object& other) {
  if (py::type::handle_of(self).is(py::type::handle_of(other)) || PyLong_Check(other.ptr())) {
    return py::bool_(py::int_(self).equal(py::int_(other)));
  }
  return py::reinterpret_borrow<py::object>(Py_NotImplemented);
}

py::object differs(const py::object& self, const py::object& other) {
  py::object same = equals(self, other);
  return same.is(py::handle(Py_NotImplemented)) ? same : py::bool_(!same.cast<bool>());
}

py::tuple reduce(const py::object& self) {
  return py::make_tuple(py::type::of(self), py::make_tuple(py::int_(self)));
}

using Defaults = std::initializer_list<std::pair<const char*, uint8_t>>;

template <class Enum>
void define(py::module_& module, const char* name, const char* plural, size_t listed,
            Defaults defaults = {}) {
  py::enum_<Enum> type(module, name);
  EnumClass& kind = enum_class<Enum>;
  kind.name = name;
  kind.type = type.inc_ref().ptr();
  const auto add = [&](const std::string& text, size_t value) {
    type.value(text.c_str(), static_cast<Enum>(value));
    py::object member = type.attr(text.c_str());
    module.attr(text.c_str()) = member;
    kind.members.push_back({member.release().ptr(), text, static_cast<uint8_t>(value)});
  };
  const auto& rows = rows_of(Enum());
  for (size_t i = 0; i < rows.size(); ++i) add(std::string(rows[i].name), i);
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const std::string& alias : split(rows[i].aliases, " ")) add(alias, i);
  }
  for (const auto& [alias, value] : defaults) add(alias, value);

  type.attr("__eq__") = py::cpp_function(equals, py::is_method(type));
  type.attr("__ne__") = py::cpp_function(differs, py::is_method(type));
  type.attr("__reduce__") = py::cpp_function(reduce, py::is_method(type));
  py::tuple members(listed);
  for (size_t i = 0; i < listed; ++i) members[i] = py::handle(kind.members[i].object);
  module.attr(plural) = members;
}

template <class Enum>
py::object translate(const py::object& key) {
  const auto member = to_enum<Enum>(key);
  if (PyUnicode_Check(key.ptr())) return py::int_(static_cast<int>(member));
  return py::str(row(member).name.data(), row(member).name.size());
}

template <class Enum, bool (*Answer)(Enum)>
bool ask(const py::object& key) {
  try {
    return Answer(to_enum<Enum>(key));
  } catch (const std::invalid_argument& error) {
    throw Unavailable(error.what());
  }
}

template <class Enum>
bool always(Enum /*member*/) {
  return true;
}

bool host_accessible(Space space) { return is_available(space) && row(space).host_accessible; }

std::string template_argument(const py::object& key) {
  const auto in_kokkos = [](std::string_view name) { return concat("Kokkos::", name); };
  if (enum_class<Layout>.includes(key)) return in_kokkos(row(to_enum<Layout>(key)).name);
  const Member* space = enum_class<Space>.find(key);
  // kokkos.OpenMP is a name of HostSpace, but as a template argument it means the execution space.
  if (enum_class<Backend>.includes(key) ||
      (space != nullptr && enum_class<Backend>.find(space->name) != nullptr))
    return in_kokkos(row(to_enum<Backend>(key)).name);
  if (enum_class<Space>.includes(key)) return in_kokkos(row(to_enum<Space>(key)).name);
  return std::string(row(to_enum<DType>(key)).cpp);
}

void define_queries(py::module_& module) {
  const char* both_ways = "A member's or number's canonical name, or a name's number.";
  module.def("get_dtype", translate<DType>, both_ways);
  module.def("get_layout", translate<Layout>, both_ways);
  module.def("get_memory_space", translate<Space>, both_ways);
  module.def("get_memory_trait", translate<Trait>, both_ways);
  module.def("get_execution_space", translate<Backend>, both_ways);
  const char* built = "Whether this build has it.";
  module.def("get_device_available", ask<Backend, is_available>, built);
  module.def("get_execution_space_available", ask<Backend, is_available>, built);
  module.def("get_memory_space_available", ask<Space, is_available>, built);
  module.def("get_layout_available", ask<Layout, always>, built);
  module.def("get_memory_trait_available", ask<Trait, always>, built);
  module.def("get_host_accessible", ask<Space, host_accessible>,
             "Whether this build has that memory space and the host can read it.");
  module.def("_memory_kind",
             [](const py::object& key) { return row(to_enum<Space>(key)).memory_kind; });
  module.def("_cpp_name", template_argument);
  module.def("_to_dtype", [](const py::object& key) { return from_enum(to_enum<DType>(key)); });
}

}  // namespace

template <class Enum>
Enum to_enum(py::handle object) {
  if (const Member* member = enum_class<Enum>.find(object)) return static_cast<Enum>(member->value);
  const auto by_name_or_number = [&] {
    return static_cast<Enum>(value_of(enum_class<Enum>, rows_of(Enum()).size(), object));
  };
  if constexpr (std::is_same_v<Enum, Space>) {
    if (enum_class<Backend>.includes(object)) return row(to_enum<Backend>(object)).memory;
  } else if constexpr (std::is_same_v<Enum, Backend>) {
    if (enum_class<Space>.includes(object)) return backend_of_space(object);
  } else if constexpr (std::is_same_v<Enum, DType>) {
    return remembered_dtype(object, [&] {
      const std::optional<DType> dtype = dtype_from_numpy(object);
      return dtype ? *dtype : by_name_or_number();
    });
  }
  return by_name_or_number();
}

template <class Enum>
py::object from_enum(Enum member) {
  return py::reinterpret_borrow<py::object>(
      enum_class<Enum>.members[static_cast<size_t>(member)].object);
}

template DType to_enum(py::handle);
template Backend to_enum(py::handle);
template Space to_enum(py::handle);
template Layout to_enum(py::handle);
template Trait to_enum(py::handle);
template py::object from_enum(DType);
template py::object from_enum(Backend);
template py::object from_enum(Space);
template py::object from_enum(Layout);
template py::object from_enum(Trait);

bool is_enum_member(py::handle object) {
  return enum_class<DType>.includes(object) || enum_class<Backend>.includes(object) ||
         enum_class<Space>.includes(object) || enum_class<Layout>.includes(object) ||
         enum_class<Trait>.includes(object);
}

py::object numpy_dtype(DType dtype) {
  if (dtype == DType::bfloat16) return from_enum(dtype);
  static PyObject* made[dtype_rows.size()];
  PyObject*& slot = made[static_cast<size_t>(dtype)];
  if (slot == nullptr)
    slot = py::module_::import("numpy").attr("dtype")(row(dtype).numpy).release().ptr();
  return py::reinterpret_borrow<py::object>(slot);
}

std::optional<DType> find_dtype(char kind, int64_t size) {
  for (size_t i = 0; i < dtype_rows.size(); ++i) {
    if (dtype_rows[i].kind == kind && dtype_rows[i].size == size) return static_cast<DType>(i);
  }
  return std::nullopt;
}

void define_enums(py::module_& module) {
  const auto number = [](auto member) { return static_cast<uint8_t>(member); };
  // Scripts do arithmetic on every member of `dtypes`, so it ends before bool.
  define<DType>(module, "dtype", "dtypes", number(DType::boolean));
  define<Backend>(module, "device", "devices", backend_rows.size(),
                  {{"DefaultExecutionSpace", number(default_backend())},
                   {"DefaultHostExecutionSpace", number(default_host_backend())}});
  define<Space>(module, "memory_space", "memory_spaces", space_rows.size(),
                {{"DefaultMemorySpace", number(row(default_backend()).memory)},
                 {"DefaultHostMemorySpace", number(Space::host)}});
  define<Layout>(module, "layout", "layouts", layout_rows.size());
  define<Trait>(module, "memory_trait", "memory_traits", trait_rows.size());
  // NumPy accepts any object with this attribute where it wants a dtype.
  const py::cpp_function as_numpy([](const py::object& self) {
    const auto dtype = to_enum<DType>(self);
    if (dtype == DType::bfloat16) throw py::attribute_error("NumPy has no bfloat16");
    return numpy_dtype(dtype);
  });
  module.attr("dtype").attr("dtype") =
      py::handle(reinterpret_cast<PyObject*>(&PyProperty_Type))(as_numpy);
  define_queries(module);
}

}  // namespace kokkos_jit::python
