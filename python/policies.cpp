#include "python/policies.hpp"

#include "python/creation.hpp"
#include "python/enums.hpp"
#include "python/scalars.hpp"
#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

using kernel::Policy;

struct RangePolicy : Policy {};
struct MDRangePolicy : Policy {};
struct TeamPolicy : Policy {};

PyObject* reducer_objects[kernel::reducer_names.size()];

int64_t at_least(int64_t least, const char* what, int64_t value) {
  if (value < least)
    throw std::invalid_argument(concat(what, " is ", value, ", but must be at least ", least));
  return value;
}

void set_axis(Policy& policy, int axis, py::handle item) {
  if (PyRange_Check(item.ptr())) {
    static const std::array names = {PyUnicode_InternFromString("start"),
                                     PyUnicode_InternFromString("stop"),
                                     PyUnicode_InternFromString("step")};
    policy.set_range(axis, to_index(item.attr(names[0])), to_index(item.attr(names[1])),
                     to_index(item.attr(names[2])));
  } else if (PyLong_CheckExact(item.ptr()) || (is_scalar(item) && PyIndex_Check(item.ptr()) != 0)) {
    policy.set_range(axis, 0, at_least(0, "the number of iterations", to_index(item)));
  } else {
    throw TypeMismatch(
        concat("a policy is an int, a range, a tuple of those, or a RangePolicy, MDRangePolicy or "
               "TeamPolicy, not ",
               type_name(item)));
  }
}

void set_axes(Policy& policy, py::handle object) {
  if (!PyTuple_Check(object.ptr()) && !PyList_Check(object.ptr()))
    return set_axis(policy, 0, object);
  const py::tuple items = checked(PySequence_Tuple(object.ptr()));
  if (items.empty() || items.size() > max_rank) {
    throw std::invalid_argument(concat("a range has rank 1 to ", max_rank, ", not ", items.size()));
  }
  policy.rank = static_cast<int>(items.size());
  for (int k = 0; k < policy.rank; ++k) set_axis(policy, k, items[k]);
}

template <class Kind>
Kind on_space(const py::object& space) {
  Kind policy = {};
  if (py::isinstance<ExecutionSpace>(space)) {
    policy.space = space.cast<std::shared_ptr<ExecutionSpace>>();
  } else if (!space.is_none()) {
    const auto backend = to_enum<Backend>(space);
    require_available(backend);
    require_running();
    policy.space = std::make_shared<ExecutionSpace>(backend);
  }
  return policy;
}

void set_bounds(Policy& policy, int axis, int64_t begin, int64_t end) {
  policy.set_range(axis, begin, at_least(begin, "the end of the range", end));
}

RangePolicy make_range(const py::object& begin, const py::object& end, const py::object& space) {
  auto policy = on_space<RangePolicy>(space);
  if (end.is_none()) {
    set_axis(policy, 0, begin);
  } else {
    set_bounds(policy, 0, to_index(begin), to_index(end));
  }
  return policy;
}

Integers one_for_each_axis(const Policy& policy, const char* what, py::handle sequence) {
  const Integers values = Integers::of(sequence);
  if (std::ssize(Extents(values)) != policy.rank) {
    throw std::invalid_argument(concat(what, ' ', format_shape(values),
                                       " does not have the range's rank of ", policy.rank));
  }
  return values;
}

MDRangePolicy make_box(const py::object& begin, const py::object& end, const py::object& tile,
                       const py::object& space) {
  auto policy = on_space<MDRangePolicy>(space);
  if (end.is_none()) {
    set_axes(policy, begin);
  } else {
    policy.rank = static_cast<int>(at_least(1, "the rank", std::ssize(Extents(Integers::of(end)))));
    const Integers low = one_for_each_axis(policy, "the beginning", begin);
    const Integers high = Integers::of(end);
    for (int k = 0; k < policy.rank; ++k) set_bounds(policy, k, Extents(low)[k], Extents(high)[k]);
  }
  policy.has_tile = !tile.is_none();
  if (!policy.has_tile) return policy;
  const Integers sides = one_for_each_axis(policy, "the tile", tile);
  for (int k = 0; k < policy.rank; ++k)
    policy.tile[k] = std::min<int64_t>(at_least(1, "a tile's side", Extents(sides)[k]), 1 << 20);
  return policy;
}

// Kokkos takes these as int.
int64_t small_count(int64_t least, const char* what, py::handle value) {
  const int64_t count = at_least(least, what, to_index(value));
  if (count > INT32_MAX)
    throw std::invalid_argument(concat(what, " is ", count, ", but the limit is ", INT32_MAX));
  return count;
}

void set_scratch(int64_t (&levels)[2], const py::object& bytes) {
  const py::tuple sizes =
      PySequence_Check(bytes.ptr()) != 0 ? py::tuple(bytes) : py::tuple(py::make_tuple(bytes));
  if (sizes.size() > 2) throw std::invalid_argument("scratch memory has two levels");
  for (size_t level = 0; level < sizes.size(); ++level)
    levels[level] = small_count(0, "a scratch size", sizes[level]);
}

TeamPolicy make_teams(const py::object& league_size, const py::object& team_size,
                      const py::object& vector_length, const py::object& scratch,
                      const py::object& thread_scratch, const py::object& space) {
  auto policy = on_space<TeamPolicy>(space);
  policy.has_teams = true;
  policy.set_range(0, 0, small_count(0, "league_size", league_size));
  policy.teams.size = team_size.is_none() ? 0 : small_count(1, "team_size", team_size);
  policy.teams.vector_length = small_count(1, "vector_length", vector_length);
  if (!std::has_single_bit(static_cast<uint64_t>(policy.teams.vector_length)))
    throw std::invalid_argument("vector_length must be a power of two");
  set_scratch(policy.teams.team_scratch, scratch);
  set_scratch(policy.teams.thread_scratch, thread_scratch);
  return policy;
}

kernel::Reducer to_reducer(py::handle object) {
  const auto* found = std::ranges::find(reducer_objects, object.ptr());
  if (found == std::end(reducer_objects)) {
    throw TypeMismatch(concat("a reducer is one of kokkos.", join(kernel::reducer_names, ", "),
                              ", not ", std::string(py::repr(object))));
  }
  return static_cast<kernel::Reducer>(found - reducer_objects);
}

}  // namespace

const Policy& to_policy(py::handle object, Policy& spare) {
  const bool is_plain =
      PyLong_Check(object.ptr()) || PyTuple_Check(object.ptr()) || PyRange_Check(object.ptr());
  if (!is_plain && py::isinstance<Policy>(object)) return object.cast<const Policy&>();
  set_axes(spare, object);
  return spare;
}

size_t to_reducers(py::handle object, std::span<kernel::Reducer> reducers) {
  if (!PyTuple_Check(object.ptr()) && !PyList_Check(object.ptr())) {
    reducers[0] = to_reducer(object);
    return 1;
  }
  const py::tuple items = checked(PySequence_Tuple(object.ptr()));
  if (items.empty() || items.size() > reducers.size()) {
    throw std::invalid_argument(
        concat("a reduction has 1 to ", reducers.size(), " reducers, not ", items.size()));
  }
  for (size_t i = 0; i < items.size(); ++i) reducers[i] = to_reducer(items[i]);
  return items.size();
}

void define_policies(py::module_& module) {
  using namespace py::literals;
  const py::none none;
  const py::class_<Policy> base(module, "Policy", "Where, and over which indices, a kernel runs.");
  py::class_<RangePolicy, Policy>(module, "RangePolicy",
                                  "A count, a range, or the indices from `begin` up to `end`.")
      .def(py::init(&make_range), "begin"_a, "end"_a = none, py::kw_only(), "space"_a = none,
           py::keep_alive<1, 4>());
  py::class_<MDRangePolicy, Policy>(module, "MDRangePolicy",
                                    "Counts or ranges, or the box from `begin` up to `end`.")
      .def(py::init(&make_box), "begin"_a, "end"_a = none, "tile"_a = none, py::kw_only(),
           "space"_a = none, py::keep_alive<1, 5>());
  py::class_<TeamPolicy, Policy>(
      module, "TeamPolicy",
      "A league of teams. A scratch size is bytes of level 0, or a pair for both levels.")
      .def(py::init(&make_teams), "league_size"_a, "team_size"_a = none, "vector_length"_a = 1,
           py::kw_only(), "scratch"_a = 0, "thread_scratch"_a = 0, "space"_a = none,
           py::keep_alive<1, 7>());
  module.attr("AUTO") = none;

  py::class_<kernel::Reducer>(module, "Reducer", "How parallel_reduce combines.")
      .def("__repr__", [](kernel::Reducer self) {
        return concat("kokkos.", kernel::reducer_names[static_cast<size_t>(self)]);
      });
  for (size_t i = 0; i < kernel::reducer_names.size(); ++i) {
    reducer_objects[i] = py::cast(static_cast<kernel::Reducer>(i)).release().ptr();
    module.attr(std::string(kernel::reducer_names[i]).c_str()) = py::handle(reducer_objects[i]);
  }
}

}  // namespace kokkos_jit::python
