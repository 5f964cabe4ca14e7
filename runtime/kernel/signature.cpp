#include "runtime/kernel/signature.hpp"

#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {

static_assert(sizeof(ArgumentType) == 8);

void Policy::set_range(int axis, int64_t start, int64_t stop, int64_t by) {
  constexpr int64_t farthest = int64_t{1} << 62;
  if (std::max({start, stop, by}) >= farthest || std::min({start, stop, by}) <= -farthest) {
    throw std::invalid_argument("a range's bounds must lie within 2**62 of zero");
  }
  const int64_t count =
      std::max<int64_t>(0, by == 1 ? stop - start : (stop - start + by - (by > 0 ? 1 : -1)) / by);
  box.begin[axis] = by == 1 ? start : 0;
  box.end[axis] = box.begin[axis] + count;
  origin[axis] = by == 1 ? 0 : start;
  step[axis] = by;
  stepped = stepped || by != 1;
}

abi::Value& Arguments::add(ArgumentType type, abi::Value::Kind kind) {
  if (count == max_arguments)
    throw TypeMismatch(concat("a kernel takes at most ", max_arguments, " arguments"));
  types[count] = type;
  values[count].kind = kind;
  return values[count++];
}

void Arguments::add_number(DType dtype, const void* bytes, size_t size) {
  ArgumentType type = {};
  type.view.dtype = dtype;
  std::memcpy(add(type, abi::Value::Kind::scalar).bytes, bytes, size);
}

void Arguments::add_text(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    throw std::invalid_argument("a string argument cannot hold a null character");
  add({ArgumentType::Kind::text, {}, {}}, abi::Value::Kind::string).text = text.data();
}

void Arguments::add_view(const View& view) {
  ViewType type = view.type;
  // One row is in both layouts, and `template <class V> f(V x, V y)` should not mind which.
  if (type.rank <= 1 && type.layout != Layout::stride) type.layout = preferred_layout(type.space);
  add({ArgumentType::Kind::view, {view.read_only}, type}, abi::Value::Kind::view).view = &view;
}

void Arguments::add_handle(ArgumentType::Kind kind, Backend backend, abi::Handle& handle) {
  add({kind, {.backend = backend}, {}}, abi::Value::Kind::handle).handle = &handle;
}

void Arguments::add_default() {
  add({ArgumentType::Kind::defaulted, {}, {}}, abi::Value::Kind::none);
}

}  // namespace kokkos_jit::kernel
