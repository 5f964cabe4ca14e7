#include "jit/request.hpp"

#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

constexpr std::pair<const char*, bool Style::*> style_names[] = {
    {"debug", &Style::debug},
    {"scalar", &Style::scalar},
    {"fast math", &Style::fast_math},
    {"check bounds", &Style::check_bounds},
    {"jams", &Style::jams},
    {"has variants", &Style::has_variants},
    {"always fuses", &Style::always_fuses},
    {"never fuses", &Style::never_fuses},
    {"reports truncation", &Style::reports_truncation}};

template <class Enum>
Enum letter_of(const std::string& text, std::string_view valid) {
  if (text.size() != 1 || valid.find(text[0]) == std::string_view::npos)
    throw cache::Damaged("it is not a request");
  return static_cast<Enum>(text[0]);
}

}  // namespace

Request Request::decode(const cache::Fields& fields) {
  Request request;
  request.name = fields["name"];
  request.product = letter_of<Product>(fields["product"], "svi");
  for (const std::string& bytes : fields.all("attempt")) {
    const auto attempt = cache::Fields::decode(bytes);
    const auto needs = static_cast<Needs>(letter_of<char>(attempt["needs"], "012345") - '0');
    request.attempts.push_back({needs, attempt["prelude"], attempt["source"]});
  }
  request.users_text = fields["user's text"];
  request.gpu = fields["gpu"];
  for (const auto& [name, member] : style_names) request.style.*member = !fields[name].empty();
  request.facts = fields["facts"];
  request.bitcode = fields["bitcode"];
  request.same_inputs_as = fields["same inputs"];
  request.include_dirs = fields.all("include");
  request.libraries = fields.all("library");
  return request;
}

cache::Fields Request::encode() const {
  cache::Fields fields;
  fields.add("name", name);
  fields.add("product", {static_cast<char>(product)});
  for (const Attempt& attempt : attempts) {
    cache::Fields parts;
    parts.add("needs", concat(static_cast<int>(attempt.needs)));
    parts.add("prelude", attempt.prelude);
    parts.add("source", attempt.source);
    fields.add("attempt", parts.encode());
  }
  fields.add("user's text", users_text);
  fields.add("gpu", gpu);
  for (const auto& [word, member] : style_names) {
    if (style.*member) fields.add(word, "yes");
  }
  fields.add("facts", facts);
  fields.add("bitcode", bitcode);
  fields.add("same inputs", same_inputs_as);
  fields.add_all("include", include_dirs);
  fields.add_all("library", libraries);
  return fields;
}

}  // namespace kokkos_jit::jit
