#include "runtime/kernel/faults.hpp"

#include "runtime/errors.hpp"
#include "runtime/view_type.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

std::string out_of_range(const abi::Fault& fault, const Function& function,
                         const Signature& signature, const Arguments& arguments) {
  const std::string text =
      concat("index ", fault.index, " is out of range for axis ", fault.axis, " of ");
  for (int i = 0; i < arguments.count; ++i) {
    const View* view = arguments.view(i);
    // Two slices may start at one address.
    if (view == nullptr || view->data != fault.data || fault.axis >= view->rank()) continue;
    if (fault.index >= 0 && fault.index < view->extents[fault.axis]) continue;
    return concat(text, '\'', view->label(), "' (", function.argument_name(signature, i),
                  "), whose extent is ", view->extents[fault.axis]);
  }
  return concat(text, "a View in ", function.name());
}

// A fault of no argument is one of a loop's index.
std::string too_large(const abi::Fault& fault, const Function& function,
                      const Signature& signature) {
  if (fault.argument >= 0) return function.argument_name(signature, fault.argument);
  return concat("the index ", fault.index, " for parameter ", fault.axis + 1, " of ",
                function.name());
}

}  // namespace

void raise(const abi::Fault& fault, const Function& function, const Signature& signature,
           const Arguments& arguments) {
  using Kind = abi::Fault::Kind;
  const std::string message = concat(function.name(), ": ", trim(fault.message));
  switch (fault.kind) {
    case Kind::view_mismatch:
      throw TypeMismatch(concat(function.argument_name(signature, fault.argument), ": ",
                                mismatch(fault.wanted, *arguments.view(fault.argument))));
    case Kind::scalar_range:
      throw DoesNotFit(concat(too_large(fault, function, signature), " does not fit in ",
                              row(fault.wanted.type.dtype).numpy));
    case Kind::index_range:
      throw std::out_of_range(out_of_range(fault, function, signature, arguments));
    case Kind::limit:
      throw std::invalid_argument(message);
    default:
      if (message.find("bounds") != std::string::npos) throw std::out_of_range(message);
      throw std::runtime_error(message);
  }
}

}  // namespace kokkos_jit::kernel
