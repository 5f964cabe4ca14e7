#include "runtime/view_type.hpp"

#include "runtime/lifecycle.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

const char* kind(ViewType type) { return type.dynamic ? "DynRankView" : "View"; }
std::string stars(ViewType type) { return std::string(type.dynamic ? 0 : type.rank, '*'); }

std::string trait_part(ViewType type, const char* before) {
  return row(type.trait).flag == 0 ? "" : concat(before, row(type.trait).name);
}

// The last member whose name stands in `text` between underscores: "complex_float32_dtype" comes
// after the "float32" inside it.
template <class Enum>
Enum named_in(const std::string& text) {
  const auto& rows = rows_of(Enum());
  for (size_t i = rows.size() - 1; i > 0; --i) {
    if (text.find(concat('_', rows[i].name, '_')) != std::string::npos) return static_cast<Enum>(i);
  }
  return Enum();
}

}  // namespace

std::string class_name(ViewType type) {
  return concat("Kokkos", kind(type), '_', row(type.dtype).name, '_', row(type.space).name, '_',
                row(type.layout).name, trait_part(type, "_"),
                type.dynamic ? "" : concat('_', type.rank));
}

std::optional<ViewType> parse_class_name(std::string_view name) {
  if (!name.starts_with("Kokkos")) return std::nullopt;
  const std::string text = concat(name, '_');
  ViewType type = {named_in<DType>(text),
                   named_in<Space>(text),
                   named_in<Layout>(text),
                   named_in<Trait>(text),
                   0,
                   name.starts_with("KokkosDyn")};
  if (!type.dynamic) type.rank = static_cast<uint8_t>(name.back() - '0');
  return type.rank <= max_rank && class_name(type) == name ? std::optional(type) : std::nullopt;
}

std::string default_label(ViewType type) {
  return concat("Kokkos", kind(type), '<', row(type.dtype).name, stars(type), ", ",
                row(type.layout).name, ", ", row(type.space).name, trait_part(type, ", "), '>');
}

std::optional<ViewType> parse_label(const std::string& label) {
  const std::string text = concat(join(split(label, "<*,>"), "_"), '_');
  const ViewType type = {named_in<DType>(text),
                         named_in<Space>(text),
                         named_in<Layout>(text),
                         named_in<Trait>(text),
                         static_cast<uint8_t>(std::ranges::count(label, '*')),
                         label.starts_with("KokkosDyn")};
  return type.rank <= max_rank && default_label(type) == label ? std::optional(type) : std::nullopt;
}

std::string cpp_name(ViewType type) {
  const unsigned flag = row(type.trait).flag;
  return concat("Kokkos::", kind(type), '<', row(type.dtype).cpp, stars(type),
                ", Kokkos::", row(type.layout).name, ", Kokkos::", row(type.space).name,
                type.dynamic ? "" : view_hooks(),
                flag == 0 ? "" : concat(", Kokkos::MemoryTraits<", flag, "u> "), '>');
}

std::optional<ViewType> parse_cpp_name(const std::string& name) {
  const auto has = [&](const std::string& part) {
    return name.find(replace_all(part, " ", "")) != std::string::npos;
  };
  ViewType type = {{},
                   {},
                   {},
                   {},
                   static_cast<uint8_t>(std::ranges::count(name, '*')),
                   name.starts_with("Kokkos::Dyn")};
  const auto pick = [&]<class Enum>(Enum& member, auto spelling) {
    for (size_t i = 0; i < rows_of(member).size(); ++i) {
      if (has(spelling(rows_of(member)[i]))) member = static_cast<Enum>(i);
    }
  };
  pick(type.dtype,
       [&](const DTypeRow& dtype) { return concat("View<", dtype.cpp, stars(type), ','); });
  pick(type.space, [](const SpaceRow& space) { return concat("::", space.name); });
  pick(type.layout, [](const NamedRow& layout) { return concat("::", layout.name); });
  pick(type.trait, [](const TraitRow& trait) { return concat("Traits<", trait.flag, "u>"); });
  const bool exists =
      type.rank <= max_rank && is_available(type.space) && type.trait != Trait::unmanaged;
  return exists && replace_all(cpp_name(type), " ", "") == name ? std::optional(type)
                                                                : std::nullopt;
}

std::string mismatch(const abi::Wanted& wanted, const View& given) {
  const auto spelled = [](ViewType type, bool is_const, const int64_t* fixed) {
    std::string data = concat(is_const ? "const " : "", row(type.dtype).cpp);
    for (int k = 0; k < type.rank && !type.dynamic; ++k)
      data += fixed != nullptr && fixed[k] != 0 ? concat('[', fixed[k], ']') : "*";
    return concat("Kokkos::", kind(type), '<', data, ", ", row(type.layout).name, ", ",
                  row(type.space).name, trait_part(type, ", "), '>');
  };
  ViewType real = given.type;
  real.space = given.residence;
  return concat("wanted ", spelled(wanted.type, !wanted.writes, wanted.extents), ", but got ",
                spelled(real, given.read_only, nullptr), " of shape ", format_shape(given.shape()),
                given.read_only && wanted.writes ? ", which is read-only" : "",
                has_negative_stride(given) ? ", with a negative stride" : "");
}

}  // namespace kokkos_jit
