#include "runtime/kernel/first_records.hpp"

#include "cache/digest.hpp"
#include "runtime/kernel/recipe.hpp"
#include "runtime/lifecycle.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

// Of the sources that the package itself had: reductions, fill_random, the GPU's sort, and halos.
constexpr std::string_view built_in_digests =
    "befdd9446c2bcd91e16585cdab3c54eb 37aadf807a076d68782b19f312feaa25 "
    "958e322e2771f5b385840fab20134565 713b457e3e4be02c88fa44cfe4a68d5e";

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// What stands between the first `before` and the next `after`.
std::string between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t begin = text.find(before);
  const size_t end =
      begin == std::string_view::npos ? begin : text.find(after, begin + before.size());
  if (end == std::string_view::npos)
    throw cache::Damaged("a recorded source is not one that kokkos-jit wrote");
  return std::string(text.substr(begin + before.size(), end - begin - before.size()));
}

// The last member whose spelling stands in `text`, or else the first.
template <class Enum, class Spelling>
Enum spelled_in(std::string_view text, const Spelling& spelling) {
  const auto& rows = rows_of(Enum());
  for (size_t i = rows.size() - 1; i > 0; --i) {
    if (contains(text, spelling(rows[i]))) return static_cast<Enum>(i);
  }
  return Enum();
}

Backend backend_in(std::string_view text) {
  return spelled_in<Backend>(
      replace_all(std::string(text), ",", ">"),
      [](const BackendRow& backend) { return concat("Kokkos::", backend.name, '>'); });
}

DType dtype_named(std::string_view cpp) {
  const auto* found = std::ranges::find(dtype_rows, cpp, &DTypeRow::cpp);
  if (found == dtype_rows.end()) throw cache::Damaged(concat("a recorded argument is a ", cpp));
  return static_cast<DType>(found - dtype_rows.begin());
}

// `policy` is such as "kj::Array<Kokkos::View<const double**, Kokkos::LayoutLeft,
// Kokkos::HostSpace>>".
ArgumentType view_in(const std::string& policy, int rank) {
  const std::string data = between(policy, "View<", ", Kokkos::Layout");
  ArgumentType type = {ArgumentType::Kind::view, {data.starts_with("const ")}, {}};
  type.view = {
      dtype_named(replace_all(replace_all(data, "const ", ""), "*", "")),
      spelled_in<Space>(policy, [](const SpaceRow& space) { return concat("::", space.name); }),
      spelled_in<Layout>(policy, [](const NamedRow& layout) { return concat("::", layout.name); }),
      spelled_in<Trait>(policy,
                        [](const TraitRow& trait) { return concat("Traits<", trait.flag, '>'); }),
      static_cast<uint8_t>(rank),
      contains(policy, "DynRankView<")};
  return type;
}

// Only the request's name has the rank of a DynRankView, so all ranks are taken from there in turn.
ArgumentType argument_of(const std::string& line, std::string_view& name) {
  using Kind = ArgumentType::Kind;
  const std::string policy = line.substr(line.rfind("kj::"));
  if (policy.starts_with("kj::Array")) {
    const int rank = parse_number<int>(between(name, " of rank ", " ")).value_or(0);
    name.remove_prefix(name.find(" of rank ") + 1);
    return view_in(policy, rank);
  }
  ArgumentType type = {};
  if (policy.starts_with("kj::Number")) {
    const std::string cpp = between(policy, "<", ">");
    type.view.dtype = dtype_named(contains(cpp, "<") ? cpp + '>' : cpp);
  } else if (policy.starts_with("kj::Handled")) {
    type.kind = contains(policy, "64_Pool") ? Kind::pool64
                : contains(policy, "_Pool") ? Kind::pool1024
                                            : Kind::space;
    type.backend = backend_in(policy);
  } else {
    type.kind = policy.starts_with("kj::Text") ? Kind::text : Kind::defaulted;
  }
  return type;
}

// The lines of `using kj_kernel = ...;`: one or three for the launcher, then one for each argument.
Signature signature_of(const std::string& generated, std::string_view name, bool on_device) {
  const std::vector<std::string> lines =
      split(between(generated, "using kj_kernel = ", ";\n"), "\n");
  const bool is_nest = lines.at(0).starts_with("kj::Loop");
  Signature signature = {};
  Signature::Head& head = signature.head;
  head.pattern = name.starts_with("parallel_for(")      ? Pattern::loop
                 : name.starts_with("parallel_reduce(") ? Pattern::reduce
                 : name.starts_with("parallel_scan(")   ? Pattern::scan
                                                        : Pattern::call;
  head.teams = lines[0].starts_with("kj::TeamLoop");
  head.backend = head.teams  ? backend_in(lines[0])
                 : on_device ? Backend::cuda
                             : default_host_backend();
  head.rank = is_nest ? parse_number<uint8_t>(between(lines.at(1), "/*rank*/ ", ",")).value_or(1)
              : head.teams ? 1
                           : 0;
  head.left = contains(generated, "/*left*/ true");
  head.stepped = contains(generated, "/*stepped*/ true");

  const size_t launcher_lines = is_nest ? 3 : 1;
  for (const std::string& word : split(lines.at(launcher_lines - 1), "<>,")) {
    const auto* reducer = std::ranges::find(reducer_names, replace_all(word, "kj::", ""));
    if (word.starts_with("kj::") && reducer != reducer_names.end() &&
        head.reducer_count < max_reducers)
      head.reducers[head.reducer_count++] = static_cast<Reducer>(reducer - reducer_names.begin());
  }
  for (size_t i = launcher_lines; i < lines.size(); ++i)
    signature.types.push_back(argument_of(lines[i], name));
  return signature;
}

// An interface has no generated code to name its options, but these few are all that matter to it.
std::string options_of_interface(const cache::Fields& recorded) {
  const auto has = [&](const char* field) { return !recorded[field].empty(); };
  return concat(has("debug") ? "noop," : "", has("scalar") ? "reorder" : "simd",
                has("fast math") ? ",fast-math=on" : "",
                has("check bounds") ? ",errctl=basic" : "");
}

}  // namespace

cache::Fields migrate_record(const cache::Fields& recorded) {
  const std::vector<std::string> attempts = recorded.all("attempt");
  if (attempts.empty()) return recorded;
  // The last attempt has the whole source: defines, a #line, the text, a #line, the generated code.
  const std::string code = cache::Fields::decode(attempts.back())["source"];
  constexpr std::string_view end_of_text = "\n\n#line 1 \"<kokkos-jit>\"\n";
  const size_t end = code.rfind(end_of_text);
  if (end == std::string::npos) return recorded;  // no kernel; its name says all
  const size_t line = ('\n' + code).find("\n#line 1 \"");
  const size_t begin = code.find('\n', line) + 1;
  const std::string generated = code.substr(end + end_of_text.size());

  Source source;
  source.text = code.substr(begin, end - begin);
  if (const std::string place = between(code.substr(line), "\"", "\"\n"); place != "<source>")
    source.file =
        replace_all(replace_all(place.substr(place.find('/') + 1), "\\\"", "\""), "\\\\", "\\");
  for (size_t at = code.find("#define "); at < line; at = code.find('\n', at) + 1) {
    const std::string define = between(code.substr(at), "#define ", "\n");
    source.defines.emplace_back(define.substr(0, define.rfind(' ')),
                                define.substr(define.rfind(' ') + 1));
  }
  source.libraries = recorded.all("library");
  source.options.apply(generated.empty() ? options_of_interface(recorded)
                                         : between(generated, "// ", "\n"));
  source.is_built_in = has_word(built_in_digests, cache::Digest::of(source.text).hex());

  cache::Fields recipe = recipe_of(source);
  for (const char* field : {"name", "gpu", "include"}) recipe.add_all(field, recorded.all(field));
  if (!generated.empty()) {
    add_call(recipe, between(between(generated, "KOKKOS_JIT_CALLEE(", "\n"), ", ::", ");"),
             signature_of(generated, recorded["name"], !recorded["gpu"].empty()));
  }
  return recipe;
}

}  // namespace kokkos_jit::kernel
