#include "python/generic_casters.hpp"

#include <map>

#include "jit/loader.hpp"
#include "kokkos_jit/interop/registrar.hpp"
#include "python/collection.hpp"
#include "python/enums.hpp"
#include "runtime/clients.hpp"
#include "runtime/execution.hpp"
#include "runtime/shims.hpp"
#include "runtime/view_type.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

using ShimPointer = std::shared_ptr<jit::Shim>;

constexpr std::string_view loader_prefix = "__pybind11_module_local_v";
std::vector<const abi::Registrar*> registrars = {&interop::registrar};

template <class Entry>
const Entry& waited(const ShimPointer& shim) {
  const Unlocked unlocked(!shim->is_ready());
  wait_for(shim, check_interrupts);
  return *shim->entry<Entry>();
}

bool is_named_by_a_client(const std::string& cpp_type) {
  return std::ranges::any_of(clients(), [&](const Client& client) {
    return client.types.contains(without_blanks(cpp_type));
  });
}

void attach(ViewObject& self) {
  if (self.pybind11.value != nullptr || self.view.read_only) return;
  self.pybind11.value = self.kind->typed->make(static_cast<abi::View*>(&self.view));
  self.pybind11.owned = true;
  track_lender(self);
}

// An unmanaged View that C++ has pointed at other elements may still need the same memory.
void* kept_record(const View& was, const abi::View& now) {
  return now.data != nullptr ? was.record : nullptr;
}

// pybind11 has allocated `instance` and stored a returned View in it.
void adopt_instance(void* instance, const void* holder) {
  require_running();
  ViewObject& self = view_object(static_cast<PyObject*>(instance));
  const ViewType type = view_type_of(Py_TYPE(&self.base));
  new (&self.view) View(type);
  enlist(self, class_of(type));
  refresh(self);
  if (holder == nullptr) return;
  // A smart pointer keeps the View that it points to, so this object needs one of its own.
  self.pybind11.value = nullptr;
  attach(self);
}

const abi::Typed& give_exact_type(ViewType type) {
  ViewClass& kind = class_of(type);
  const auto& typed = waited<abi::Typed>(typed_shim(cpp_name(type)));
  kind.typed = &typed;
  for (ViewObject* self = kind.first; self != nullptr; self = self->next) attach(*self);
  return typed;
}

// The one for the pybind11 that is installed now, which may be newer or older than ours.
void add_installed_registrar() {
  static bool tried = false;
  if (std::exchange(tried, true)) return;
  const py::tuple folders = py::module_::import("kokkos._interop").attr("pybind11_headers")();
  registrars.push_back(
      &waited<abi::Registrar>(registrar_shim(py::bytes(folders[0]), py::bytes(folders[1]))));
}

const abi::Registrar* find_registrar(std::string_view internals) {
  const auto found = std::ranges::find(registrars, internals, [](const abi::Registrar* one) {
    return std::string_view(one->internals);
  });
  return found != registrars.end() ? *found : nullptr;
}

void register_type(ViewType type) {
  const abi::Typed& typed = give_exact_type(type);
  for (const abi::Registrar* registrar : registrars)
    registrar->add(class_of(type).type, &typed, adopt_instance);
}

void match_clients_pybind11() {
  for (const Client& client : std::vector(clients())) {
    const auto is_view = [](const std::string& name) { return parse_cpp_name(name).has_value(); };
    if (find_registrar(client.pybind11) != nullptr || std::ranges::none_of(client.types, is_view))
      continue;
    add_installed_registrar();
    if (find_registrar(client.pybind11) == nullptr) {
      log::warning("pybind11", concat(client.path,
                                      " can take Views but not return them, until the pybind11 "
                                      "that built it is installed"));
    }
  }
}

// A stand-in for pybind11's type_info. Its second word is the C++ type in every version; the
// loader's place differs, so it is in all the others.
py::object loader_capsule(const abi::Typed& typed, void* (*load)(PyObject*, const void*)) {
  auto* words = new std::array<const void*, 32>;
  words->fill(reinterpret_cast<const void*>(load));
  (*words)[1] = typed.type_info;
  (*words)[2] = &typed;
  return py::capsule(words);
}

py::object view_loader(PyTypeObject* python_type) {
  const ViewType type = view_type_of(python_type);
  if (python_type == class_of(type).read_only_type || !is_named_by_a_client(cpp_name(type)))
    return {};
  register_type(type);
  return loader_capsule(*class_of(type).typed, [](PyObject* self, const void* /*info*/) {
    return view_object(self).pybind11.value;
  });
}

py::object handle_loader(py::handle python_type) {
  const py::object name = py::getattr(python_type, "cpp_type", py::none());
  if (name.is_none() || !is_named_by_a_client(py::str(name))) return {};
  return loader_capsule(
      waited<abi::Typed>(typed_shim(py::str(name))), [](PyObject* object, const void* info) {
        const py::handle self = object;
        Handle& handle = py::isinstance<RandomPool>(self) ? self.cast<RandomPool&>().handle
                                                          : self.cast<ExecutionSpace&>().handle();
        std::optional<device::Selected> selected;
        if (device::is_built()) {
          selected.emplace();
          note_launch(handle.has_stream ? handle.stream : device::stream());
        }
        return static_cast<const abi::Typed*>(static_cast<const void* const*>(info)[2])
            ->make(static_cast<abi::Handle*>(&handle));
      });
}

// pybind11 asks with hasattr, which would hide an error, so errors are printed.
py::object find_loader(py::handle python_type, py::handle name) {
  try {
    auto* type = reinterpret_cast<PyTypeObject*>(python_type.ptr());
    py::object loader =
        PyType_IsSubtype(type, view_base) != 0 ? view_loader(type) : handle_loader(python_type);
    if (loader) py::setattr(python_type, name, loader);
    return loader;
  } catch (const std::runtime_error& error) {
    log::warning("generic casters", concat("cannot pass ", std::string(py::str(python_type)),
                                           " to C++: ", error.what()));
    return {};
  }
}

PyObject* class_attribute(PyObject* python_type, PyObject* name) {
  PyObject* found = PyType_Type.tp_getattro(python_type, name);
  if (found != nullptr || PyErr_ExceptionMatches(PyExc_AttributeError) == 0) return found;
  py::error_already_set missing;
  return entry([&] {
    py::object loader =
        is_running() && py::handle(name).cast<std::string_view>().starts_with(loader_prefix)
            ? find_loader(python_type, name)
            : py::object();
    if (!loader) throw py::error_already_set(missing);
    return loader;
  });
}

// To Python, a read-only View is an instance of the class of its type too.
py::object has_instance(py::handle python_type, Call call) {
  static const Parameters parameters("__instancecheck__", 1, "instance");
  const auto [object] = parameters(call);
  auto* type = reinterpret_cast<PyTypeObject*>(python_type.ptr());
  return py::bool_(PyObject_TypeCheck(object.ptr(), type) != 0 ||
                   (is_view(object) && view_object(object).kind->type == type));
}

PyMethodDef metaclass_methods[] = {method<has_instance>("__instancecheck__", nullptr), {}};

PyTypeObject* define_metaclass(py::module_& module, const char* name, PyTypeObject* base) {
  PyType_Slot slots[] = {
      slot(Py_tp_getattro, class_attribute), slot(Py_tp_methods, metaclass_methods), {}};
  return define_type(module, name, 0, slots, base);
}

PyTypeObject* view_meta;
PyTypeObject* handle_meta;

py::object register_class(const py::object& view_class) {
  if (!PyType_Check(view_class.ptr()))
    throw py::type_error(
        "register takes a View class, such as kokkos.KokkosView_float64_HostSpace_LayoutRight_2");
  const ViewType type = view_type_of(reinterpret_cast<PyTypeObject*>(view_class.ptr()));
  require_running();
  match_clients_pybind11();
  register_type(type);
  return view_class;
}

}  // namespace

PyTypeObject* view_metaclass() { return view_meta; }
py::object handle_metaclass() {
  return py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(handle_meta));
}

void register_clients_types() {
  std::vector<ViewType> types;
  for (const Client& client : clients()) {
    for (const std::string& name : client.types) {
      if (const auto type = parse_cpp_name(name)) types.push_back(*type);
    }
  }
  // All are asked for before any is waited for, so that they compile side by side.
  for (const ViewType type : types) typed_shim(cpp_name(type));
  try {
    match_clients_pybind11();
    for (const ViewType type : types) register_type(type);
  } catch (const jit::CompileError& error) {
    log::warning("generic casters",
                 concat("cannot exchange Views with C++ modules: ", error.what()));
  }
}

void enlist(ViewObject& self, ViewClass& kind) {
  self.pybind11.simple_layout = true;
  self.kind = &kind;
  self.link = &kind.first;
  self.next = std::exchange(kind.first, &self);
  if (self.next != nullptr) self.next->link = &self.next;
  track_lender(self);
  if (kind.typed != nullptr) attach(self);
}

void delist(ViewObject& self) noexcept {
  if (self.kind == nullptr) return;
  forget_lender(self);
  *self.link = self.next;
  if (self.next != nullptr) self.next->link = self.link;
  // The C++ View's destructor would abort where it was the last, after Kokkos has ended.
  if (self.pybind11.value != nullptr && self.pybind11.owned && kokkos_is_usable())
    self.kind->typed->destroy(self.pybind11.value);
  if (!self.pybind11.has_patients) return;
  for (const abi::Registrar* registrar : registrars) registrar->release_patients(&self);
}

void refresh(ViewObject& self) {
  abi::View now;
  self.kind->typed->describe(self.pybind11.value, &now);
  const View& was = self.view;
  if (now.record == nullptr) now.record = kept_record(was, now);
  if (now.data == was.data && now.record == was.record &&
      std::ranges::equal(Extents(now.extents, now.type.rank), was.shape()))
    return;
  View changed = View::adopt(now);
  forget_lender(self);
  std::swap(self.view, changed);
  track_lender(self);
}

void replace_view(py::handle self, abi::View now) {
  ViewObject& object = view_object(self);
  if (now.record == nullptr) now.record = kept_record(object.view, now);
  View view = View::adopt(now);
  view.type.trait = object.view.type.trait;
  if (view.fits(object.view.type.layout)) view.type.layout = object.view.type.layout;
  ViewClass& kind = class_of(view.type);
  // An instance of a subclass is laid out differently, so it cannot change its class.
  PyTypeObject* const type = python_class_of(view);
  const bool changes_class = type != python_class_of(object.view);
  if (changes_class && is_of_subclass(self)) {
    throw TypeMismatch(concat("C++ made a ", type_name(self), " into a ", class_name(view.type)));
  }
  delist(object);
  object.pybind11.value = nullptr;
  object.view = std::move(view);
  if (changes_class) {
    Py_DECREF(Py_TYPE(self.ptr()));
    Py_SET_TYPE(self.ptr(), reinterpret_cast<PyTypeObject*>(Py_NewRef(type)));
  }
  enlist(object, kind);
}

void define_generic_casters(py::module_& module) {
  view_meta = define_metaclass(module, "_ViewClass", &PyType_Type);
  handle_meta =
      define_metaclass(module, "_HandleClass", py::detail::get_internals().default_metaclass);
  module.def("register", register_class, py::arg("view_class"),
             "Let pybind11 modules that were built for pykokkos-base return Views of this class.");
}

}  // namespace kokkos_jit::python
