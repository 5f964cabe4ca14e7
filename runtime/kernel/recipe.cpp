#include "runtime/kernel/recipe.hpp"

#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

template <class... Value>
std::string as_numbers(Value... values) {
  return join(std::vector{static_cast<int>(values)...}, " ");
}

// Reads what `as_numbers` wrote, and refuses a number that is not below its count.
class Numbers {
 public:
  explicit Numbers(const std::string& text) : words_(split(text, " ")) {}

  template <class Value>
  Value next(size_t count) {
    const auto number = at_ < words_.size() ? parse_number<size_t>(words_[at_++]) : std::nullopt;
    if (!number || *number >= count)
      throw cache::Damaged("a recorded call is not one that can be made");
    return static_cast<Value>(*number);
  }
  template <class Enum>
  Enum member() {
    return next<Enum>(rows_of(Enum()).size());
  }
  bool flag() { return next<bool>(2); }

 private:
  std::vector<std::string> words_;
  size_t at_ = 0;
};

ArgumentType argument_in(const std::string& text) {
  using Kind = ArgumentType::Kind;
  Numbers numbers(text);
  ArgumentType type = {numbers.next<Kind>(static_cast<size_t>(Kind::defaulted) + 1), {}, {}};
  if (type.kind == Kind::view) {
    type.read_only = numbers.flag();
  } else {
    type.backend = numbers.member<Backend>();
  }
  type.view = {numbers.member<DType>(),
               numbers.member<Space>(),
               numbers.member<Layout>(),
               numbers.member<Trait>(),
               numbers.next<uint8_t>(max_rank + 1),
               numbers.flag()};
  return type;
}

}  // namespace

cache::Fields recipe_of(const Source& source) {
  cache::Fields recipe;
  recipe.add("text", source.text);
  recipe.add("file", source.file);
  for (const auto& [name, value] : source.defines) recipe.add("define", concat(name, '\n', value));
  recipe.add_all("library", source.libraries);
  recipe.add("options", source.options.text());
  if (source.is_built_in) recipe.add("built in", "yes");
  return recipe;
}

void add_call(cache::Fields& recipe, const std::string& function, const Signature& signature) {
  const Signature::Head& head = signature.head;
  recipe.add("function", function);
  recipe.add("launch", as_numbers(head.pattern, head.backend, head.rank, head.left, head.stepped,
                                  head.teams));
  for (int i = 0; i < head.reducer_count; ++i) recipe.add("reducer", as_numbers(head.reducers[i]));
  for (const ArgumentType& type : signature.types) {
    const ViewType& view = type.view;
    const int detail = type.kind == ArgumentType::Kind::view ? static_cast<int>(type.read_only)
                                                             : static_cast<int>(type.backend);
    recipe.add("argument", as_numbers(type.kind, detail, view.dtype, view.space, view.layout,
                                      view.trait, view.rank, view.dynamic));
  }
}

Source source_in(const cache::Fields& recipe) {
  Source source;
  source.text = recipe["text"];
  source.file = recipe["file"];
  source.include_dirs = recipe.all("include");
  for (const std::string& define : recipe.all("define")) {
    const size_t end = define.find('\n');
    source.defines.emplace_back(define.substr(0, end), define.substr(end + 1));
  }
  source.libraries = recipe.all("library");
  source.options.apply(recipe["options"]);
  source.is_built_in = !recipe["built in"].empty();
  if (!source.file.empty() && source.include_dirs.empty())
    throw cache::Damaged("a recorded file has no folder");
  return source;
}

Signature signature_in(const cache::Fields& recipe) {
  Numbers numbers(recipe["launch"]);
  Signature signature = {{numbers.next<Pattern>(static_cast<size_t>(Pattern::scan) + 1),
                          numbers.member<Backend>(),
                          numbers.next<uint8_t>(max_rank + 1),
                          numbers.flag(),
                          numbers.flag(),
                          numbers.flag(),
                          0,
                          {}},
                         {}};
  Signature::Head& head = signature.head;
  for (const std::string& reducer : recipe.all("reducer")) {
    if (head.reducer_count == max_reducers)
      throw cache::Damaged("a recorded call has too many reducers");
    head.reducers[head.reducer_count++] = Numbers(reducer).next<Reducer>(reducer_names.size());
  }
  for (const std::string& argument : recipe.all("argument"))
    signature.types.push_back(argument_in(argument));
  return signature;
}

}  // namespace kokkos_jit::kernel
