#include "python/launching.hpp"

#include "python/enums.hpp"
#include "python/foreign.hpp"
#include "python/policies.hpp"
#include "python/scalars.hpp"
#include "python/stream_order.hpp"
#include "runtime/errors.hpp"
#include "runtime/kernel/launch.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

using kernel::max_arguments;
using kernel::Pattern;

// Python's objects as kernel::Arguments, with the Views that other libraries' arrays become.
class Packer {
 public:
  explicit Packer(bool may_be_kept) : may_be_kept_(may_be_kept) {}
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;
  ~Packer() {
    std::optional<OwnersWait> ordered;
    if (owners_wait_) ordered.emplace();
    std::destroy_n(views_, view_count_);
  }

  // Null stands for the parameter's default.
  void add(PyObject* object) {
    if (object == nullptr) return arguments.add_default();
    if (PyFloat_CheckExact(object)) return add_number(DType::float64, PyFloat_AS_DOUBLE(object));
    if (PyLong_CheckExact(object)) return add_integer(object);
    if (is_view(object)) return add_view(view_of(object), /*is_fresh=*/false);
    if (is_numpy_array(object) || has_dlpack(object)) return add_array(object);
    add_other(object);
  }

  void hold_back_owners(std::optional<device::Stream> ours) {
    if (!ours) return;
    order_.finish(*ours);
    owners_wait_ = true;
  }

  kernel::Arguments arguments;

 private:
  template <class Number>
  void add_number(DType dtype, const Number& number) {
    arguments.add_number(dtype, &number, sizeof number);
  }

  void add_integer(PyObject* object) {
    int overflow = 0;
    const int64_t number = PyLong_AsLongAndOverflow(object, &overflow);
    if (overflow == 0) return add_number(DType::int64, number);
    add_number(DType::uint64, to_scalar(DType::uint64, object));
  }

  void add_array(py::handle object) {
    const View& view =
        *new (&views_[view_count_]) View(may_be_kept_ ? as_view(object) : as_borrowed_view(object));
    ++view_count_;
    add_view(view, /*is_fresh=*/true);
  }

  void add_view(const View& view, bool is_fresh) {
    order_.add(view, is_fresh);
    arguments.add_view(view);
  }

  void add_other(py::handle object) {
    using Kind = kernel::ArgumentType::Kind;
    if (PyUnicode_Check(object.ptr())) return arguments.add_text(object.cast<std::string_view>());
    if (is_scalar(object) && !is_enum_member(object)) {
      const DType dtype = scalar_dtype(object);
      return add_number(dtype, to_scalar(dtype, object));
    }
    if (py::isinstance<RandomPool>(object)) {
      auto& pool = object.cast<RandomPool&>();
      return arguments.add_handle(pool.bits == 64 ? Kind::pool64 : Kind::pool1024, pool.backend,
                                  pool.handle);
    }
    if (is_enum_member(object) || py::isinstance<ExecutionSpace>(object)) {
      auto& space = is_enum_member(object) ? default_space(to_enum<Backend>(object))
                                           : object.cast<ExecutionSpace&>();
      return arguments.add_handle(Kind::space, space.backend(), space.handle());
    }
    if (!is_array(object)) {
      throw TypeMismatch(
          concat("it is a ", type_name(object),
                 ", and not an array, a number, a str, a pool or an execution space"));
    }
    add_array(object);
  }

  bool may_be_kept_;
  bool owners_wait_ = false;
  int view_count_ = 0;
  union {
    View views_[max_arguments];
  };
  StreamOrder order_;
};

// The arguments in the order of the parameters.
class Ordered {
 public:
  Ordered(const kernel::Function& function, Call call, size_t leading, Py_ssize_t skipped_keyword)
      : function_(function),
        call_(call),
        leading_(leading),
        skipped_(skipped_keyword),
        count_(call.positional) {
    if (count_ > max_arguments)
      throw TypeMismatch(concat("a kernel takes at most ", max_arguments, " arguments"));
    std::copy_n(call.values, count_, values_);
    if (call.named() == (skipped_ >= 0 ? 1 : 0)) return;
    std::string problem =
        "cannot take keywords, since its parameters' names are not known: that takes clang";
    for (const kernel::Overload* overload : function.overloads()) {
      problem = place_keywords(*overload);
      if (problem.empty()) return;
    }
    throw TypeMismatch(concat(function.name(), "() ", problem));
  }

  std::span<PyObject* const> values() const { return {values_, count_}; }

  std::string name_of(size_t position) const {
    const auto& overloads = function_.overloads();
    const bool is_known =
        overloads.size() == 1 && leading_ + position < overloads[0]->parameters.size();
    return concat("argument ",
                  is_known ? concat('\'', overloads[0]->parameters[leading_ + position].name, '\'')
                           : concat(position + 1),
                  " of ", function_.name());
  }

 private:
  std::string place_keywords(const kernel::Overload& overload) {
    const auto parameters =
        std::span(overload.parameters).subspan(std::min(leading_, overload.parameters.size()));
    count_ = call_.positional;
    std::fill(values_ + count_, std::end(values_), nullptr);
    for (Py_ssize_t i = 0; i < call_.named(); ++i) {
      if (i == skipped_) continue;
      const auto name = py::handle(PyTuple_GET_ITEM(call_.keywords, i)).cast<std::string_view>();
      const size_t position =
          std::ranges::find(parameters, name, &kernel::Parameter::name) - parameters.begin();
      if (position >= std::min<size_t>(parameters.size(), max_arguments))
        return concat("has no parameter '", name, "'");
      if (values_[position] != nullptr) return concat("got two values for '", name, "'");
      values_[position] = call_.values[call_.positional + i];
      count_ = std::max(count_, position + 1);
    }
    for (size_t i = 0; i < parameters.size(); ++i) {
      if ((i >= count_ || values_[i] == nullptr) && parameters[i].default_value.empty()) {
        return concat("is missing the argument '", parameters[i].name, "'");
      }
    }
    return {};
  }

  const kernel::Function& function_;
  Call call_;
  size_t leading_;
  Py_ssize_t skipped_;
  size_t count_;
  PyObject* values_[max_arguments];
};

void pack(Packer& packer, const Ordered& ordered) {
  const auto blame = [&]<class Error>(const Error& error) {
    return Error(concat(ordered.name_of(packer.arguments.count), ": ", error.what()));
  };
  try {
    for (PyObject* object : ordered.values()) packer.add(object);
  } catch (const TypeMismatch& error) {
    throw blame(error);
  } catch (const DoesNotFit& error) {
    throw blame(error);
  } catch (const std::invalid_argument& error) {
    throw blame(error);
  }
}

py::object take_result(const kernel::Result*& next) {
  const kernel::Result& result = *next++;
  switch (result.value.kind) {
    case abi::Value::Kind::scalar:
      return load(result.value.dtype, result.value.bytes);
    case abi::Value::Kind::string:
      return lenient_text(result.text);
    case abi::Value::Kind::view:
      return to_python(result.view);
    default: {
      py::tuple members(result.value.count);
      for (int64_t i = 0; i < result.value.count; ++i) members[i] = take_result(next);
      return members;
    }
  }
}

Py_ssize_t find_keyword(Call call, const char* name) {
  for (Py_ssize_t i = 0; i < call.named(); ++i) {
    if (PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(call.keywords, i), name) == 0) return i;
  }
  return -1;
}

}  // namespace

py::object launch(kernel::Function& function, Pattern pattern, py::handle policy, Call call,
                  Then then) {
  require_running();
  kernel::Policy spare;
  const kernel::Policy& range = policy ? to_policy(policy, spare) : spare;
  kernel::Reducer reducers[kernel::max_reducers] = {kernel::Reducer::sum};
  const Py_ssize_t keyword = pattern >= Pattern::reduce ? find_keyword(call, "reducer") : -1;
  const size_t reducer_count = keyword >= 0
                                   ? to_reducers(call.values[call.positional + keyword], reducers)
                               : pattern >= Pattern::reduce ? 1
                                                            : 0;

  Packer packer(pattern == Pattern::call);
  pack(packer,
       Ordered(function, call,
               kernel::leading_parameters(pattern, range.rank, static_cast<int>(reducer_count)),
               keyword));
  kernel::Launch work(function, pattern, range, {reducers, reducer_count}, packer.arguments);
  if (then == Then::only_compile) {
    jit::start_demanded();
    return py::none();
  }
  if (!work.is_compiled()) {
    const Unlocked unlocked;
    work.wait_for_compiler(check_interrupts);
  }
  work.prepare();
  for (const std::string& warning : work.warnings()) warn_about_source(warning);
  {
    const Unlocked unlocked;
    work.run(check_keyboard);
  }
  packer.hold_back_owners(work.stream());
  const std::vector<kernel::Result>& results = work.finish();
  const kernel::Result* next = results.data();
  return results.empty() ? py::none() : take_result(next);
}

}  // namespace kokkos_jit::python
