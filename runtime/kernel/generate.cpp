#include "runtime/kernel/generate.hpp"

#include <set>

#include "jit/tokens.hpp"
#include "runtime/kernel/diagnostics.hpp"
#include "runtime/kernel/recipe.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

using Kind = ArgumentType::Kind;

std::string view_type(const ArgumentType& type) {
  const ViewType& view = type.view;
  const unsigned flag = row(view.trait).flag;
  return concat("Kokkos::", view.dynamic ? "DynRankView<" : "View<", type.read_only ? "const " : "",
                row(view.dtype).cpp, std::string(view.dynamic ? 0 : view.rank, '*'),
                ", Kokkos::", row(view.layout).name, ", Kokkos::", row(view.space).name,
                flag == 0 ? "" : concat(", Kokkos::MemoryTraits<", flag, '>'), '>');
}

std::string policy_of(const ArgumentType& type, int position) {
  switch (type.kind) {
    case Kind::number:
      return concat("kj::Number<", row(type.view.dtype).cpp, '>');
    case Kind::text:
      return "kj::Text";
    case Kind::view:
      return concat("kj::Array<", view_type(type), '>');
    case Kind::defaulted:
      return concat("kj::Defaulted<kj_default_", position, '>');
    case Kind::space:
      return concat("kj::Handled<Kokkos::", row(type.backend).name, '>');
    default:
      return concat("kj::Handled<Kokkos::Random_XorShift", type.kind == Kind::pool64 ? 64 : 1024,
                    "_Pool<Kokkos::", row(type.backend).name, ">>");
  }
}

// What `auto&` accumulates in: the widest type of the widest kind among the arguments. Only arrays
// decide on an integer type, since every Python int is signed and may be a mere count. It is
// unsigned only where int64 cannot hold an element, so that a difference can be negative.
DType usual_accumulator(const Signature& signature) {
  std::string arrays;
  std::string numbers;
  for (const ArgumentType& type : signature.types) {
    if (type.kind == Kind::view) arrays += row(type.view.dtype).kind;
    if (type.kind == Kind::number) numbers += row(type.view.dtype).kind;
  }
  constexpr size_t none = std::string::npos;
  const std::string all = arrays + numbers;
  if (all.find('c') != none) return DType::complex128;
  if (arrays.empty() || all.find_first_not_of("biu") != none) return DType::float64;
  const auto is_uint64 = [](const ArgumentType& type) {
    return type.kind == Kind::view && type.view.dtype == DType::uint64;
  };
  return std::ranges::any_of(signature.types, is_uint64) && arrays.find('i') == none ? DType::uint64
                                                                                     : DType::int64;
}

std::string launcher(const Signature& signature, const jit::KernelOptions& options) {
  const Signature::Head& head = signature.head;
  if (head.pattern == Pattern::call) return "kj::Call<kj_callee";
  std::vector<std::string> reducers;
  reducers.reserve(head.reducer_count);
  for (int i = 0; i < head.reducer_count; ++i)
    reducers.push_back(concat("kj::", reducer_names[static_cast<int>(head.reducers[i])]));
  const std::string tail =
      concat("kj::List<", join(reducers, ", "), ">, ", row(usual_accumulator(signature)).cpp);
  if (head.teams)
    return concat("kj::TeamLoop<Kokkos::", row(head.backend).name, ", kj_callee, ", tail);

  const auto word = [](bool truth) { return truth ? "true" : "false"; };
  // Lanes that got all of a product's large factors, and all of its small ones, would end as
  // infinity and zero.
  const bool has_lanes =
      options.simd &&
      std::none_of(head.reducers, head.reducers + head.reducer_count,
                   [](Reducer r) { return r >= Reducer::min_loc || r == Reducer::product; });
  return concat("kj::Loop<kj::", signature.on_device() ? "Cuda" : "Host",
                "Loop, kj_callee,\n    kj::Nest{/*rank*/ ", head.rank, ", /*left*/ ",
                word(head.left), ", /*stepped*/ ", word(head.stepped), ", /*scans*/ ",
                word(head.pattern == Pattern::scan), ", /*linear*/ ",
                word(options.linearize && head.rank > 1), ", /*lanes*/ ", word(has_lanes),
                "},\n    ", tail);
}

bool any_argument(const Signature& signature, bool (*test)(const ArgumentType&)) {
  return std::ranges::any_of(signature.types, test);
}

bool is_pool(const ArgumentType& type) {
  return type.kind == Kind::pool64 || type.kind == Kind::pool1024;
}
bool is_dynamic(const ArgumentType& type) { return type.kind == Kind::view && type.view.dynamic; }

bool lean_may_do(const Signature& signature) {
  const auto needs_kokkos = [](const ArgumentType& type) {
    return is_pool(type) || is_dynamic(type) || type.kind == Kind::space ||
           type.view.trait == Trait::atomic || row(type.view.dtype).kind == 'c';
  };
  const auto is_view = [](const ArgumentType& type) { return type.kind == Kind::view; };
  return !signature.head.teams && !any_argument(signature, needs_kokkos) &&
         (signature.head.pattern != Pattern::call || !any_argument(signature, is_view));
}

// Types and defaults are spelled as they are inside the function's namespace.
std::string using_directives(const Overload* overload) {
  std::string lines;
  const std::string name = overload != nullptr && !overload->is_member ? overload->name : "";
  for (size_t end = name.find("::"); end != std::string::npos; end = name.find("::", end + 2)) {
    lines += concat("using namespace ::", name.substr(0, end), ";\n");
  }
  return lines;
}

// Ends whatever macros of the user's would change `generated`, or the macros of ours that it uses.
std::string without_macros(const std::string& generated) {
  constexpr const char* in_our_macros =
      " struct template class static auto decltype static_cast inline return void extern const "
      "visibility kokkos_jit_entry";
  constexpr std::string_view no_macros =
      "defined and or not xor bitand bitor compl and_eq or_eq xor_eq not_eq";
  std::set<std::string> words;
  for (const jit::Token& token : jit::tokens_of(generated + in_our_macros)) {
    if (token.is_word() && !token.text.starts_with("__") &&
        !token.text.starts_with("KOKKOS_JIT_") && !has_word(no_macros, token.text))
      words.insert(token.text);
  }
  return concat("#undef ", join(words, "\n#undef "), "\n#line 1 \"", generated_file, "\"\n",
                generated);
}

}  // namespace

std::string generated_part(const Function& function, const Signature& signature) {
  const Signature::Head& head = signature.head;
  const Overload* overload = function.overload_for(signature);
  const int leading = leading_parameters(head.pattern, head.rank, head.reducer_count);
  std::string text =
      concat("// ", function.source().options.text(),
             "\nnamespace kj_generated {\nnamespace kj = kokkos_jit::kernel;\n",
             using_directives(overload), "KOKKOS_JIT_CALLEE(",
             signature.on_device() ? "__host__ __device__" : "", ", ::", function.name(), ");\n");
  std::string launch = launcher(signature, function.source().options);
  for (int i = 0; i < std::ssize(signature.types); ++i) {
    const bool is_known = overload != nullptr && leading + i < std::ssize(overload->parameters);
    const Parameter* parameter = is_known ? &overload->parameters[leading + i] : nullptr;
    std::string policy = policy_of(signature.types[i], i);
    if (is_known && signature.types[i].kind == Kind::defaulted) {
      const std::string type =
          parameter->fixed ? concat("std::remove_cvref_t<", parameter->type, '>') : "auto";
      text += concat("struct kj_default_", i, " { static ", type, " value() { return ",
                     parameter->expanded_default, "; } };\n");
    } else if (is_known && parameter->fixed) {
      policy = concat("kj::As<", parameter->type, ", ", policy, '>');
    }
    launch += ",\n    " + policy;
  }
  return concat(
      text, "using kj_kernel = ", launch,
      ">;\n}\nKOKKOS_JIT_ENTRY(kokkos_jit::abi::Kernel) = kj_generated::kj_kernel::entry;\n");
}

jit::Request generate(const Function& function, const Signature& signature,
                      const std::string& gpu) {
  check_declaration(function, signature);
  const Source& source = function.source();
  // Its name is the same with and without clang, so that a miss finds its relatives.
  jit::Request request = source.request(function.describe(signature, /*with_names=*/false));
  add_call(request.recipe, function.name(), signature);
  request.gpu = gpu;
  request.style.has_variants = signature.head.pattern != Pattern::call;
  request.style.reports_truncation = !source.is_built_in && signature.head.reducer_count > 0 &&
                                     usual_accumulator(signature) < DType::float32;
  request.facts = Facts::general(source.options, signature).text();

  const std::string text = source.framed() + without_macros(generated_part(function, signature));
  if (lean_may_do(signature) && source.may_be_lean())
    request.attempts.push_back({jit::Needs::lean, "kokkos_jit/kernel/lean.hpp", text});
  // Clang would only find out when it links that there are parallel regions.
  const bool launches =
      signature.head.teams || (signature.head.pattern == Pattern::call &&
                               source.text.find("parallel_") != std::string::npos);
  const std::string headers =
      concat(any_argument(signature, is_pool) ? "#include <Kokkos_Random.hpp>\n" : "",
             any_argument(signature, is_dynamic) ? "#include <Kokkos_DynRankView.hpp>\n" : "");
  request.attempts.push_back({launches ? jit::Needs::kokkos_runtime : jit::Needs::kokkos_headers,
                              "kokkos_jit/kernel/full.hpp", headers + text});
  return request;
}

}  // namespace kokkos_jit::kernel
