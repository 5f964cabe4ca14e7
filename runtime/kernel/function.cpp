#include "runtime/kernel/function.hpp"

#include "runtime/errors.hpp"
#include "runtime/kernel/generate.hpp"
#include "runtime/shims.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

size_t leading(const Signature& signature) {
  return leading_parameters(signature.head.pattern, signature.head.rank,
                            signature.head.reducer_count);
}

std::string shown(const ArgumentType& type) {
  using Kind = ArgumentType::Kind;
  const ViewType& view = type.view;
  switch (type.kind) {
    case Kind::number:
      return std::string(row(view.dtype).numpy);
    case Kind::text:
      return "str";
    case Kind::defaulted:
      return "default";
    case Kind::space:
      return std::string(row(type.backend).name);
    case Kind::view:
      return concat(
          type.read_only ? "read-only " : "", row(view.dtype).numpy, " of rank ", view.rank, " in ",
          row(view.space).name,
          view.rank > 1 || view.layout == Layout::stride ? concat(' ', row(view.layout).name) : "");
    default:
      return concat("pool on ", row(type.backend).name);
  }
}

}  // namespace

bool takes_count(const Overload& overload, size_t count) {
  const auto& parameters = overload.parameters;
  return count >= parameters.size() ? count == parameters.size() || overload.variadic
                                    : !parameters[count].default_value.empty();
}

Function::Function(std::shared_ptr<const Source> source, std::string name)
    : source_(std::move(source)), name_(std::move(name)) {
  for (const Overload& overload : source_->overloads) {
    if (overload.name == name_.substr(0, name_.find('<'))) overloads_.push_back(&overload);
  }
}

Kernel& Function::kernel_for(const Signature::Head& head, const Arguments& arguments) {
  for (const auto& kernel : kernels_) {
    if (kernel->signature.matches(head, arguments)) return *kernel;
  }
  auto kernel = std::make_unique<Kernel>();
  kernel->signature = {head, {arguments.types, arguments.types + arguments.count}};
  check_count(kernel->signature);
  kernel->shim = jit::demand(
      generate(*this, kernel->signature, kernel->signature.on_device() ? target_gpu() : ""));
  return *kernels_.emplace_back(std::move(kernel));
}

void Function::check_count(const Signature& signature) const {
  const size_t count = leading(signature) + signature.types.size();
  const auto fits = [&](const Overload* overload) { return takes_count(*overload, count); };
  if (overloads_.empty() || !source_->lists_every_function || std::ranges::any_of(overloads_, fits))
    return;
  const std::vector<Parameter>& parameters = overloads_[0]->parameters;
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  const std::string supplied =
      leading(signature) == 0
          ? ""
          : concat(", of which the launch supplies the first ", leading(signature));
  throw TypeMismatch(concat(name_, '(', join(names, ", "), ") ",
                            count < parameters.size()
                                ? concat("is missing the argument '", names[count], "': it")
                                : "has too many arguments: it",
                            " got ", count, supplied));
}

const Overload* Function::overload_for(const Signature& signature) const {
  const Overload* found = nullptr;
  for (const Overload* overload : overloads_) {
    if (!takes_count(*overload, leading(signature) + signature.types.size())) continue;
    if (found != nullptr) return nullptr;
    found = overload;
  }
  return found;
}

std::string Function::parameter_name(const Signature& signature, int position) const {
  const Overload* overload = overload_for(signature);
  const size_t index = leading(signature) + position;
  return overload != nullptr && index < overload->parameters.size()
             ? overload->parameters[index].name
             : "";
}

std::string Function::argument_name(const Signature& signature, int position) const {
  const std::string name = parameter_name(signature, position);
  return concat("argument ", name.empty() ? concat(position + 1) : concat('\'', name, '\''), " of ",
                name_);
}

std::string Function::describe(const Signature& signature, bool with_names) const {
  constexpr const char* launchers[] = {"", "parallel_for", "parallel_reduce", "parallel_scan"};
  std::vector<std::string> words;
  if (signature.head.pattern != Pattern::call) words.push_back(name_);
  for (int i = 0; i < std::ssize(signature.types); ++i) {
    const std::string name = with_names ? parameter_name(signature, i) : "";
    words.push_back(concat(name, name.empty() ? "" : ": ", shown(signature.types[i])));
  }
  const Pattern pattern = signature.head.pattern;
  return concat(pattern == Pattern::call ? name_ : launchers[static_cast<int>(pattern)], '(',
                join(words, ", "), ')');
}

std::string Function::explain() const {
  std::string text = concat(name_, "\noptions: ", source_->options.text(), '\n');
  if (kernels_.empty()) return text + "not launched yet\n";
  for (const auto& kernel : kernels_) {
    const Signature& signature = kernel->signature;
    text += concat('\n', describe(signature), "\nlaunches: ", kernel->launches, '\n');
    if (kernel->shim->is_ready())
      text += concat("built by: ", kernel->shim->details()["route"], '\n');
    if (signature.head.pattern != Pattern::call) {
      text += concat(
          "runs on: ", row(signature.head.backend).name,
          "\nschedule: ", kernel->schedule.text(signature), "\ntuning: ", kernel->tuner.text(),
          "\nvariant: ", kernel->specializer.text(kernel->variant, *this, signature), '\n');
    }
    text += concat("generated:\n", generated_part(*this, signature));
  }
  return text;
}

}  // namespace kokkos_jit::kernel
