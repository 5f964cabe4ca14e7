#include "python/creation.hpp"

#include <algorithm>

#include "python/enums.hpp"
#include "python/foreign.hpp"
#include "python/scalars.hpp"
#include "runtime/device.hpp"
#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

// What a caller asked for. Whatever is unset follows from the rest.
struct Wish {
  std::optional<Integers> shape;
  std::optional<std::string> label;
  std::optional<DType> dtype;
  std::optional<Space> space;
  std::optional<Layout> layout;
  Trait trait = Trait::managed;
  bool dynamic = false;
  bool rereads = false;  // a layout that contradicts the array says how to read its memory
};

template <class Enum>
std::optional<Enum> optional_enum(py::handle object) {
  return object ? std::optional(to_enum<Enum>(object)) : std::nullopt;
}

std::string to_label(py::handle object) {
  if (!PyUnicode_Check(object.ptr()))
    throw TypeMismatch(concat("a label is a str, not ", type_name(object)));
  return py::reinterpret_borrow<py::str>(object);
}

bool is_integer(py::handle object) { return is_scalar(object) && PyIndex_Check(object.ptr()) != 0; }

Integers to_shape(py::handle shape, py::handle rank) {
  return is_integer(shape) ? Integers(rank ? to_index(rank) : 1, to_index(shape))
                           : Integers::of(shape);
}

void check_rank_agrees(Extents shape, int64_t rank) {
  check_rank(rank);
  if (std::ssize(shape) != rank) {
    throw std::invalid_argument(concat("shape ", format_shape(shape), " contradicts rank=", rank));
  }
}

View allocated(const Wish& wish, Extents shape) {
  const Space space = wish.space.value_or(Space::host);
  check_rank(std::ssize(shape), wish.dynamic);
  const ViewType type = {wish.dtype.value_or(DType::float64),
                         space,
                         wish.layout.value_or(preferred_layout(space)),
                         wish.trait,
                         static_cast<uint8_t>(shape.size()),
                         wish.dynamic};
  const std::string& label = wish.label ? *wish.label : class_of(type).label;
  View outline(type);
  outline.set_shape(shape);
  const Unlocked unlocked(is_slow(outline));
  return zeros(type, shape, label);
}

void declare_space(View& view, Space space) {
  require_available(space);
  // A buffer says nothing about its memory, and pykokkos passes device pointers in them.
  if (view.residence == Space::host && space != Space::host && view.size() != 0) {
    view.residence = device::locate(view.data);
  }
  if (row(space).host_accessible && !row(view.residence).host_accessible) {
    throw std::invalid_argument(concat("cannot wrap an array in ", row(view.residence).name, " as ",
                                       row(space).name, "; copy it with kokkos.deep_copy"));
  }
  view.type.space = space;
}

// Each value stays at its index, or under another shape at its place in the order of the memory.
// Only pykokkos's `unmanaged_array` reads a C-ordered array afresh as LayoutLeft.
void lay_out(View& view, const Wish& wish) {
  const bool reshapes = wish.shape && !std::ranges::equal(Extents(*wish.shape), view.shape());
  const bool reorders = wish.layout == Layout::left && view.fits(Layout::right);
  if (wish.layout && !view.fits(*wish.layout) && !wish.rereads) {
    throw std::invalid_argument(concat(
        "cannot wrap an array in ", row(view.type.layout).name, " as ", row(*wish.layout).name,
        "; wrap it as it is or transposed, or deep_copy it into a new View"));
  }
  if (reshapes) {
    const View whole = view;
    if (!whole.fits(Layout::right) && !whole.fits(Layout::left)) {
      throw std::invalid_argument("only a contiguous array can be wrapped with another shape");
    }
    view.type.layout = wish.layout.value_or(whole.type.layout);
    const Layout named = view.type.layout;
    // LayoutStride says nothing of the order.
    if (named == Layout::stride)
      view.type.layout = whole.fits(Layout::right) ? Layout::right : Layout::left;
    view.set_shape(*wish.shape);
    view.type.layout = named;
    if (view.size() > whole.size()) {
      throw std::invalid_argument(concat("shape ", format_shape(view.shape()), " needs ",
                                         view.size(), " elements, but the array has ",
                                         whole.size()));
    }
  } else if (reorders) {
    view.type.layout = Layout::left;
    view.set_shape(view.shape());
  } else if (wish.layout && view.fits(*wish.layout)) {
    view.type.layout = *wish.layout;
  }
}

// A PyTorch tensor's DLPack keeps the tensor alive where the garbage collector cannot see it. An
// alias of it serves as well, and has none of its attributes.
py::object lender_for(py::handle source) {
  const bool is_tensor = !is_numpy_array(source) && !is_view(source) &&
                         py::hasattr(py::type::handle_of(source), "detach") &&
                         py::getattr(source, "requires_grad", Py_True).ptr() == Py_False;
  return is_tensor ? source.attr("detach")() : py::reinterpret_borrow<py::object>(source);
}

View wrapped(py::handle source, const Wish& wish) {
  View view = as_view(lender_for(source), wish.label ? &*wish.label : nullptr);
  if (wish.dtype && *wish.dtype != view.type.dtype) {
    throw TypeMismatch(concat("cannot wrap an array of ", row(view.type.dtype).numpy, " as ",
                              row(*wish.dtype).numpy, "; convert it with astype"));
  }
  if (wish.space && *wish.space != view.type.space) declare_space(view, *wish.space);
  view.type.trait = wish.trait;
  view.type.dynamic = wish.dynamic;
  lay_out(view, wish);
  check_rank(view.rank(), wish.dynamic);
  if (wish.trait == Trait::aligned && reinterpret_cast<uintptr_t>(view.data) % 64 != 0) {
    throw std::invalid_argument(
        "an Aligned View must start at a multiple of 64 bytes, and this array does not");
  }
  return view;
}

py::object made_from(py::handle source, View view, PyTypeObject* subclass = nullptr) {
  py::object self = to_python(std::move(view), subclass);
  view_object(self).came_from_buffer = source && is_numpy_array(source);
  return self;
}

std::optional<Layout> ordered(std::optional<Layout> layout, py::handle order) {
  const std::string letter = lowercase(std::string(py::str(order)));
  if (letter != "c" && letter != "f")
    throw std::invalid_argument(concat("order is 'C' or 'F', not '", letter, "'"));
  if (layout.value_or(Layout::right) != Layout::right) return layout;
  return letter == "f" ? Layout::left : Layout::right;
}

}  // namespace

Integers::Integers(std::span<PyObject* const> items) : count_(items.size()) {
  check_rank(std::ssize(items));
  for (size_t k = 0; k < count_; ++k) values_[k] = to_index(items[k]);
}

Integers::Integers(int64_t count, int64_t each) : count_(count) {
  check_rank(count);
  std::fill_n(values_, count, each);
}

Integers Integers::of(py::handle sequence) {
  const Py_ssize_t count =
      PySequence_Check(sequence.ptr()) != 0 ? PySequence_Size(sequence.ptr()) : -1;
  if (count < 0) {
    PyErr_Clear();
    throw TypeMismatch(concat("expected a sequence of integers, not ", type_name(sequence)));
  }
  Integers integers(count, 0);
  for (Py_ssize_t k = 0; k < count; ++k)
    integers.values_[k] = to_index(checked(PySequence_GetItem(sequence.ptr(), k)));
  return integers;
}

namespace {

py::object make_array(Call call, bool rereads) {
  static const Parameters parameters("array", 0, "shape_label_or_array", "shape", "label", "array",
                                     "dtype", "space", "layout", "trait", "dynamic", "order",
                                     "rank");
  auto [first, shape, label, source, dtype, space, layout, trait, dynamic, order, rank] =
      parameters(call);
  if (first) {
    PyObject* given = first.ptr();
    const bool is_shape = PyList_Check(given) || PyTuple_Check(given) || is_integer(first);
    py::handle& meaning = PyUnicode_Check(given) ? label : is_shape ? shape : source;
    if (meaning) {
      throw TypeMismatch(
          is_shape && call.positional > 1
              ? "array() takes the shape first and the rest as keywords, such as dtype=float"
              : "array() got its first argument a second time");
    }
    meaning = first;
    if (&meaning == &source) shape = py::handle();
  }

  Wish wish = {.shape = shape ? std::optional(to_shape(shape, rank)) : std::nullopt,
               .label = label ? std::optional(to_label(label)) : std::nullopt,
               .dtype = optional_enum<DType>(dtype),
               .space = optional_enum<Space>(space),
               .layout = optional_enum<Layout>(layout),
               .trait = optional_enum<Trait>(trait).value_or(Trait::managed),
               .dynamic = to_bool(dynamic, false),
               .rereads = rereads};
  if (wish.trait == Trait::unmanaged) {
    wish.trait = Trait::managed;
    // This is how pykokkos spells `unmanaged_array` for its slices, whatever their strides.
    wish.rereads |= PyDict_GetItemString(PyImport_GetModuleDict(), "pykokkos") != nullptr;
  }
  if (order) wish.layout = ordered(wish.layout, order);
  if (wish.space) require_available(*wish.space);
  if (wish.shape && rank) check_rank_agrees(*wish.shape, to_index(rank));
  require_running();

  if (!source) {
    if (!wish.shape) throw TypeMismatch("array() needs a shape, or an array to wrap");
    return to_python(allocated(wish, *wish.shape));
  }
  View view = wrapped(source, wish);
  if (rank) check_rank_agrees(view.shape(), to_index(rank));
  return made_from(source, std::move(view));
}

}  // namespace

py::object array(py::handle /*module*/, Call call) { return make_array(call, false); }
py::object unmanaged_array(py::handle /*module*/, Call call) { return make_array(call, true); }

PyObject* construct_view(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  return entry([&] {
    const ViewType kind = view_type_of(type);
    const Py_ssize_t count = PyTuple_GET_SIZE(arguments);
    if ((count != 0 && count != 2) || (keywords != nullptr && PyDict_GET_SIZE(keywords) != 0)) {
      throw TypeMismatch("a View class takes (), (label, shape) or (array, shape)");
    }
    require_running();
    Wish wish = {{}, {}, kind.dtype, kind.space, kind.layout, kind.trait, kind.dynamic};
    // Even a View of rank 0 has an element, so it needs memory.
    if (count == 0)
      return to_python(
          kind.rank == 0 ? allocated(wish, Integers(kind.dynamic ? 1 : 0, 0)) : View(kind), type);

    const py::handle first = PyTuple_GET_ITEM(arguments, 0);
    const Integers shape = Integers::of(PyTuple_GET_ITEM(arguments, 1));
    if (!kind.dynamic && Extents(shape).size() != kind.rank) {
      throw RankMismatch(concat(type->tp_name, " cannot have shape ", format_shape(shape)));
    }
    if (PyUnicode_Check(first.ptr())) {
      wish.label = to_label(first);
      return to_python(allocated(wish, shape), type);
    }
    wish.shape = shape;
    return made_from(first, wrapped(first, wish), type);
  });
}

}  // namespace kokkos_jit::python
