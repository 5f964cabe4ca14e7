#include "python/indexing.hpp"

#include <cstring>

#include "python/copying.hpp"
#include "python/creation.hpp"
#include "python/scalars.hpp"
#include "runtime/errors.hpp"
#include "runtime/subview.hpp"
#include "runtime/view_type.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

using Items = std::span<PyObject* const>;

Items items_of(py::handle tuple) {
  return {&PyTuple_GET_ITEM(tuple.ptr(), 0), static_cast<size_t>(PyTuple_GET_SIZE(tuple.ptr()))};
}

// The element that `key` names with one plain int for each axis, or null for any other key.
char* quick_element(const View& view, PyObject* const& key) {
  const Items items = PyTuple_CheckExact(key) ? items_of(key) : Items(&key, 1);
  if (std::ssize(items) != view.rank() || view.type.space != Space::host ||
      view.residence != Space::host || view.type.trait == Trait::atomic) {
    return nullptr;
  }
  int64_t offset = 0;
  for (int k = 0; k < view.rank(); ++k) {
    int overflow = 0;
    if (!PyLong_CheckExact(items[k])) return nullptr;
    const int64_t index = PyLong_AsLongAndOverflow(items[k], &overflow);
    if (overflow != 0) return nullptr;
    offset += checked_index(view, k, index) * view.strides[k];
  }
  return view.address(offset);
}

[[noreturn]] void wrong_count(const View& view, int64_t count) {
  throw WrongIndexCount(concat("'", view.label(), "' has rank ", view.rank(), " but got ", count,
                               count == 1 ? " index" : " indices"));
}

Selection select(const View& view, int axis, PyObject* item) {
  if (PySlice_Check(item)) {
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(item, &start, &stop, &step) != 0) throw py::error_already_set();
    const Py_ssize_t count = PySlice_AdjustIndices(view.extents[axis], &start, &stop, step);
    return {Selection::Kind::range, start, count, step};
  }
  // To NumPy a bool is a mask.
  if (PyIndex_Check(item) == 0 || is_bool(item)) {
    throw TypeMismatch(
        concat("a View takes integers, slices, None and ... as indices, not ", type_name(item)));
  }
  return {Selection::Kind::index, checked_index(view, axis, to_index(item))};
}

struct Part {
  View view;
  bool is_element;
};

Part take(const View& view, Items items) {
  const auto ellipses = std::ranges::count(items, Py_Ellipsis);
  const auto given = std::ssize(items) - ellipses - std::ranges::count(items, Py_None);
  if (ellipses > 1) throw std::out_of_range("an index can have only one ellipsis");
  if (given > view.rank()) wrong_count(view, given);
  check_rank(std::ssize(items) - ellipses - given);
  std::array<Selection, size_t{2} * max_rank> selections;
  size_t count = 0;
  int axis = 0;
  const auto keep_whole = [&](int64_t axes) {
    for (; axes > 0; --axes)
      selections[count++] = {Selection::Kind::range, 0, view.extents[axis++]};
  };
  for (PyObject* item : items) {
    if (item == Py_Ellipsis) {
      keep_whole(view.rank() - given);
    } else {
      selections[count++] =
          item == Py_None ? Selection{Selection::Kind::new_axis} : select(view, axis++, item);
    }
  }
  keep_whole(view.rank() - axis);
  View part = subview(view, {selections.data(), count});
  const bool is_element = part.rank() == 0 && ellipses == 0;
  return {std::move(part), is_element};
}

Part take(const View& view, PyObject* const& key) {
  const bool is_tuple = PyTuple_Check(key);
  // As in pykokkos-base, any other sequence holds one index for each axis.
  const bool is_list = !is_tuple && PySequence_Check(key) != 0 && !PyUnicode_Check(key);
  const py::object listed = is_list ? checked(PySequence_Tuple(key)) : py::object();
  Items items = is_list ? items_of(listed) : is_tuple ? items_of(key) : Items(&key, 1);
  const bool only_integers =
      std::ranges::all_of(items, [](PyObject* item) { return PyIndex_Check(item) != 0; });
  if (only_integers && view.type.dynamic) {
    // A DynRankView has further axes of extent 1.
    while (std::ssize(items) > view.rank() && to_index(items.back()) == 0)
      items = items.first(items.size() - 1);
  }
  if ((is_list || (only_integers && view.type.dynamic)) && std::ssize(items) != view.rank()) {
    wrong_count(view, std::ssize(items));
  }
  return take(view, items);
}

py::object atomic_elements() { return py::module_::import("kokkos._atomic"); }

py::object present(const View& whole, Part part) {
  if (!part.is_element) return to_python(std::move(part.view));
  prepare_host_access(whole, "indexing");
  if (whole.type.trait != Trait::atomic) return load(whole.type.dtype, part.view.data);
  ViewType named = whole.type;
  if (std::exchange(named.dynamic, false)) named.rank = max_dynamic_rank;
  return atomic_elements().attr("element_class")(class_name(named))(
      to_python(std::move(part.view)));
}

// `v[i] += x` ends by storing the element to itself, which would undo another thread's update.
bool is_same_atomic_element(const View& element, py::handle value) {
  if (element.type.trait != Trait::atomic ||
      !py::isinstance(value, atomic_elements().attr("AtomicElement"))) {
    return false;
  }
  return view_of(value.attr("_view")).data == element.data;
}

void store(DType dtype, char* element, py::handle value) {
  std::memcpy(element, to_scalar(dtype, value).bytes, row(dtype).size);
}

template <class Word>
bool compare_exchange(void* element, const Scalar& expected, const Scalar& desired) {
  Word words[2];
  std::memcpy(&words[0], expected.bytes, sizeof(Word));
  std::memcpy(&words[1], desired.bytes, sizeof(Word));
  return __sync_bool_compare_and_swap(static_cast<Word*>(element), words[0], words[1]);
}

bool compare_exchange(const View& view, const Scalar& expected, const Scalar& desired) {
  switch (view.element_size()) {
    case 1:
      return compare_exchange<uint8_t>(view.data, expected, desired);
    case 2:
      return compare_exchange<uint16_t>(view.data, expected, desired);
    case 4:
      return compare_exchange<uint32_t>(view.data, expected, desired);
    case 8:
      return compare_exchange<uint64_t>(view.data, expected, desired);
    default:
      return compare_exchange<__uint128_t>(view.data, expected, desired);
  }
}

const View& with_rows(PyObject* self) {
  if (view_of(self).rank() == 0) throw TypeMismatch("a View of rank 0 has no length");
  return view_of(self);
}

}  // namespace

PyObject* get_item(PyObject* self, PyObject* key) {
  return entry([&] {
    const View& view = view_of(self);
    if (const char* element = quick_element(view, key)) return load(view.type.dtype, element);
    return present(view, take(view, key));
  });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
  return status([&] {
    const View& view = view_of(self);
    if (value == nullptr) throw TypeMismatch("a View's elements cannot be deleted");
    view.require_writable("assignment");
    char* element = quick_element(view, key);
    if (element != nullptr && is_scalar(value)) return store(view.type.dtype, element, value);
    const Part part = take(view, key);
    if (!part.is_element || !is_scalar(value)) return assign(part.view, value);
    prepare_host_access(view, "indexing");
    if (!is_same_atomic_element(part.view, value))
      store(view.type.dtype, part.view.address(0), value);
  });
}

PyObject* get_row(PyObject* self, Py_ssize_t index) {
  // This ends every loop, and a C++ exception would take longer than a short one does.
  // CPython has already added the length to a negative index.
  if (index == view_of(self).extents[0] || index < 0) {
    PyErr_SetNone(PyExc_IndexError);
    return nullptr;
  }
  return entry([&] {
    const View& view = with_rows(self);
    const py::int_ number(index);
    PyObject* const key = number.ptr();
    if (const char* element = quick_element(view, key)) return load(view.type.dtype, element);
    return present(view, take(view, Items(&key, 1)));
  });
}

Py_ssize_t length(PyObject* self) {
  return status([&] { with_rows(self); }) == 0 ? view_of(self).extents[0] : -1;
}

int contains(PyObject* self, PyObject* value) {
  int found = 0;
  return status([&] {
           found = py::handle(self).attr("__array__")().contains(py::handle(value)) ? 1 : 0;
         }) == 0
             ? found
             : -1;
}

PyObject* as_number(PyObject* self, PyObject* (*convert)(PyObject*)) {
  return entry([&] {
    const View& view = view_of(self);
    if (view.rank() != 0)
      throw TypeMismatch(concat("only a View of rank 0 is a number, and '", view.label(),
                                "' has rank ", view.rank()));
    prepare_host_access(view, "conversion to a number");
    return checked(convert(load(view.type.dtype, view.data).ptr()));
  });
}

PyObject* iterate(PyObject* self) {
  return entry([&] {
    with_rows(self);
    return checked(PySeqIter_New(self));
  });
}

py::object with_axes_reversed(const View& view) {
  int64_t axes[max_rank];
  for (int k = 0; k < view.rank(); ++k) axes[k] = view.rank() - 1 - k;
  return to_python(transposed(view, {axes, view.type.rank}));
}

py::object transpose(py::handle self, Call call) {
  if (call.named() != 0) throw TypeMismatch("transpose() takes its axes by position");
  const bool one = call.positional == 1;
  if (call.positional == 0 || (one && call.values[0] == Py_None))
    return with_axes_reversed(view_of(self));
  const Integers axes = one && PySequence_Check(call.values[0]) != 0
                            ? Integers::of(call.values[0])
                            : Integers(Items(call.values, call.positional));
  return to_python(transposed(view_of(self), axes));
}

py::object flatten(py::handle self, Call /*call*/) {
  View view = view_of(self);
  view.type.trait = Trait::managed;
  view.type.dynamic = false;
  if (view.is_dense() || view.size() == 0) {
    const int64_t count = view.size();
    view.type.layout = preferred_layout(view.type.space);
    view.set_shape({&count, 1});
  }
  return to_python(std::move(view), nullptr, /*with_shim=*/false);
}

py::object update_atomically(py::handle self, Call call) {
  static const Parameters parameters("_update", 0, "function");
  const auto [function] = parameters(call);
  const View& view = view_of(self);
  if (view.rank() != 0 || view.data == nullptr) wrong_count(view, 0);
  prepare_host_access(view, "indexing");
  if (function) view.require_writable("assignment");
  for (;;) {
    Scalar before;
    std::memcpy(before.bytes, view.data, view.element_size());
    py::object value = load(view.type.dtype, before.bytes);
    if (!function) return value;
    const Scalar after = to_scalar(view.type.dtype, function(value));
    if (compare_exchange(view, before, after)) return load(view.type.dtype, after.bytes);
  }
}

}  // namespace kokkos_jit::python
