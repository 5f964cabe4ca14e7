#include "jit/lean_check.hpp"

#include <algorithm>
#include <set>

#include "jit/installation.hpp"
#include "jit/tokens.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

constexpr std::string_view asking_keywords = "requires concept typeid alignof noexcept ## %:";

// Functions of Kokkos's that an unqualified call finds through a View or an Array.
constexpr std::string_view found_through_arguments =
    "subview deep_copy resize realloc create_mirror create_mirror_view create_mirror_view_and_copy "
    "rank kokkos_swap make_pair tie minmax begin end get to_array view_alloc view_wrap";

constexpr std::string_view number_types =
    "bool char short int long float double unsigned signed size_t int8_t int16_t int32_t int64_t "
    "uint8_t uint16_t uint32_t uint64_t ptrdiff_t";

// After `::`, these mean the same under both kinds of header and ask a type nothing.
constexpr std::string_view plain_members =
    "value_type non_const_value_type const_value_type array_layout memory_space rank value type "
    "is_same is_same_v is_arithmetic_v is_integral_v is_floating_point_v is_signed_v is_unsigned_v "
    "is_const_v conditional_t remove_const_t remove_cv_t remove_reference_t remove_cvref_t decay_t "
    "numeric_limits epsilon infinity lowest quiet_NaN min max clamp swap move forward "
    "abs fabs fmod remainder fma fmax fmin fdim exp exp2 expm1 log log10 log1p log2 pow sqrt cbrt "
    "hypot sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc lgamma "
    "tgamma ceil floor round lround trunc rint nearbyint copysign ldexp frexp isfinite isinf isnan "
    "signbit numbers pi e sqrt2 array pair tuple vector string printf memcpy memset "
    "runtime_error logic_error invalid_argument out_of_range";

// Names in the compiler's and Kokkos's own space that both kinds of header define alike.
constexpr std::string_view plain_macros =
    "__cplusplus __CUDA_ARCH__ __FILE__ __LINE__ __VA_ARGS__ __func__ __attribute__ __restrict "
    "__restrict__ __host__ __device__ __has_include __builtin_memcpy __builtin_prefetch "
    "__builtin_expect KOKKOS_FUNCTION KOKKOS_INLINE_FUNCTION KOKKOS_FORCEINLINE_FUNCTION "
    "KOKKOS_LAMBDA KOKKOS_RESTRICT KOKKOS_IF_ON_HOST KOKKOS_IF_ON_DEVICE KOKKOS_VERSION "
    "KOKKOS_ENABLE_CUDA KOKKOS_ENABLE_HIP KOKKOS_ENABLE_SYCL KOKKOS_ENABLE_OPENMP "
    "KOKKOS_ENABLE_SERIAL";

constexpr std::string_view plain_pragmas = "once unroll nounroll GCC ivdep ( )";

class Reader {
 public:
  explicit Reader(const std::vector<std::string>& texts) {
    for (const std::string& text : texts)
      std::ranges::move(tokens_of(text), back_inserter(tokens_));
    find_scopes();
  }

  bool includes_own_headers() const {
    return std::ranges::any_of(tokens_, [](const Token& token) {
      return token.directive.starts_with("include") && !is_standard_header(token.header()) &&
             !token.header().starts_with("Kokkos_");
    });
  }

  // Headers that have not been read may declare any scope.
  void assume_any_scope() { knows_every_scope_ = false; }

  std::string first_telling() const {
    for (int64_t at = 0; at < std::ssize(tokens_); ++at) {
      if (directive_tells(tokens_[at]) || keyword_tells(at) || lookup_tells(at)) return word(at);
    }
    return "";
  }

 private:
  const std::string& word(int64_t at) const {
    static const std::string none;
    return at >= 0 && at < std::ssize(tokens_) ? tokens_[at].text : none;
  }
  bool is_name(int64_t at) const { return !word(at).empty() && tokens_[at].is_word(); }

  // The user's namespaces, classes and enums. A name that is missing from one is always an error,
  // which is not so where a template parameter or an alias has the same name.
  void find_scopes() {
    std::set<std::string> others;
    for (int64_t at = 1; at < std::ssize(tokens_); ++at) {
      const bool is_declared = has_word("namespace enum struct class", word(at - 1));
      if (is_declared && has_word("{ : :: final", word(at + 1))) {
        scopes_.insert(word(at));
      } else if (has_word("namespace class typename using", word(at - 1)) &&
                 has_word(", > =", word(at + 1))) {
        others.insert(word(at));
      }
    }
    std::erase_if(scopes_, [&](const std::string& name) { return others.contains(name); });
  }

  bool is_own_scope(const std::string& name) const {
    return !has_word("std Kokkos", name) && (!knows_every_scope_ || scopes_.contains(name));
  }

  static bool directive_tells(const Token& token) {
    if (token.directive == "pragma")
      return !has_word(plain_pragmas, token.text) && !parse_number<int>(token.text);
    const std::string header = name_of(token.header());
    if (token.directive.starts_with("include")) {
      return header.empty() || (header.starts_with("Kokkos") &&
                                !has_word("Kokkos_Core.hpp Kokkos_Macros.hpp", header));
    }
    if (!token.is_word() || has_word(plain_macros, token.text)) return false;
    const std::string& name = token.text;
    const bool is_reserved =
        name.size() > 1 && name[0] == '_' && (name[1] == '_' || std::isupper(name[1]) != 0);
    return is_reserved || name.starts_with("KOKKOS_") || name.starts_with("DESUL_") ||
           name.starts_with("MDSPAN_") ||
           (!token.directive.empty() &&
            (name.starts_with("CUDA") || has_word(build.library_macros, name)));
  }

  bool keyword_tells(int64_t at) const {
    const bool has_one_name = word(at + 1) == "(" && is_name(at + 2) && word(at + 3) == ")";
    if (word(at) == "decltype") return !has_one_name;
    if (word(at) == "sizeof")
      return word(at + 1) != "." && !(has_one_name && has_word(number_types, word(at + 2)));
    if (word(at) == "noexcept" && has_word("{ ;", word(at + 1))) return false;
    return has_word(asking_keywords, word(at));
  }

  bool lookup_tells(int64_t at) const {
    if (word(at) == "namespace") {
      return word(at - 1) == "using" ? !is_name(at + 1) || !is_own_scope(word(at + 1))
                                     : has_word("std Kokkos", word(at + 1));
    }
    if (word(at) == "using") return word(at + 1) == "Kokkos" || word(at + 2) == "Kokkos";
    if (word(at) == "::") return member_tells(at);
    return has_word(found_through_arguments, word(at)) && !has_word(". -> ::", word(at - 1)) &&
           (word(at + 1) == "(" || !tokens_[at].directive.empty());
  }

  // `at` is a `::`.
  bool member_tells(int64_t at) const {
    if (has_word(plain_members, word(at + 1)) || has_word(number_types, word(at + 1))) return false;
    int64_t root = at - 1;
    while (word(root - 1) == "::" && is_name(root - 2)) root -= 2;
    return !is_name(root) || word(root - 1) == "::" ||
           !(word(root) == "Kokkos" || is_own_scope(word(root)));
  }

  std::vector<Token> tokens_;
  std::set<std::string> scopes_;
  bool knows_every_scope_ = true;
};

}  // namespace

std::string telling_token(const std::vector<std::string>& texts) {
  return Reader(texts).first_telling();
}

bool may_be_lean(const std::string& text) {
  Reader reader({text});
  if (reader.includes_own_headers()) reader.assume_any_scope();
  return reader.first_telling().empty();
}

}  // namespace kokkos_jit::jit
