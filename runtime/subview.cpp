#include "runtime/subview.hpp"

#include <stdexcept>

#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit {

void throw_out_of_range(const View& view, int axis, int64_t index) {
  throw std::out_of_range(concat("index ", index, " is out of range for axis ", axis, " of '",
                                 view.label(), "', whose extent is ", view.extents[axis]));
}

View subview(const View& view, std::span<const Selection> selections) {
  View part = view;
  int axis = 0;
  int rank = 0;
  int64_t offset = 0;
  for (const Selection& selection : selections) {
    const int64_t stride = selection.kind == Selection::Kind::new_axis ? 1 : view.strides[axis++];
    if (selection.count > 0) offset += selection.start * stride;
    if (selection.kind == Selection::Kind::index) continue;
    check_rank(rank + 1, view.type.dynamic);
    part.extents[rank] = selection.count;
    part.strides[rank++] = selection.count > 1 ? stride * selection.step : stride;
  }
  part.data = view.address(offset);
  part.type.rank = static_cast<uint8_t>(rank);
  if (offset != 0 && part.type.trait == Trait::aligned) part.type.trait = Trait::managed;
  part.infer_layout();
  return part;
}

View slab(const View& view, int axis, int64_t start, int64_t count) {
  View part = view;
  part.data = view.address(start * view.strides[axis]);
  part.extents[axis] = count;
  part.infer_layout();
  return part;
}

View transposed(const View& view, Extents axes) {
  const auto refusal = [&] {
    return std::invalid_argument(concat("transpose: ", format_shape(axes),
                                        " is not an order of the ", view.rank(), " axes"));
  };
  if (std::ssize(axes) != view.rank()) throw refusal();
  View turned = view;
  unsigned seen = 0;
  for (int k = 0; k < view.rank(); ++k) {
    const int64_t axis = axes[k] < 0 ? axes[k] + view.rank() : axes[k];
    if (axis < 0 || axis >= view.rank() || (seen & (1U << axis)) != 0) throw refusal();
    seen |= 1U << axis;
    turned.extents[k] = view.extents[axis];
    turned.strides[k] = view.strides[axis];
  }
  turned.infer_layout();
  return turned;
}

View broadcast(const View& view, Extents shape) {
  View repeated = view;
  repeated.type.rank = static_cast<uint8_t>(shape.size());
  for (int back = 1; back <= std::max(view.rank(), repeated.rank()); ++back) {
    const int from = view.rank() - back;
    const int to = repeated.rank() - back;
    const int64_t has = from >= 0 ? view.extents[from] : 1;
    if (has != 1 && (to < 0 || has != shape[to])) {
      throw ShapeMismatch(concat("cannot assign shape ", format_shape(view.shape()), " to shape ",
                                 format_shape(shape)));
    }
    if (to < 0) continue;
    repeated.extents[to] = shape[to];
    repeated.strides[to] = has == 1 ? 0 : view.strides[from];
  }
  repeated.infer_layout();
  return repeated;
}

}  // namespace kokkos_jit
