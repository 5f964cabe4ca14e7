#include "jit/worker/variant_check.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "jit/inexact.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

constexpr const char* has_state = "it has variables that last from one launch to the next";
constexpr const char* may_round = "this compiler might round a variant differently";

// Whether a mangled name is that of a variable in the namespace of Kokkos, of CUDA's library or of
// ours, or of a static inside a function there. Their values mean nothing to a program.
bool is_librarys(std::string_view name) {
  if (!name.starts_with("_Z")) return false;
  name.remove_prefix(std::min(name.find_first_not_of("_ZGVNKL"), name.size()));
  return name.starts_with("6Kokkos") || name.starts_with("5desul") || name.starts_with("4cuda") ||
         name.starts_with("10kokkos_jit") || name == "StL8__ioinit" ||
         // nvcc puts the statics of a header into a namespace of this name.
         (name.find("_INTERNAL_") == 2 && (name.find("4cuda3std") != std::string_view::npos ||
                                           name.find("6Kokkos") != std::string_view::npos));
}

class Elf {
 public:
  explicit Elf(std::string_view bytes) : bytes_(bytes) {
    if (!bytes.starts_with(ELFMAG)) return;
    const auto header = at<Elf64_Ehdr>(0);
    for (size_t i = 0; i < header.e_shnum; ++i)
      sections_.push_back(at<Elf64_Shdr>(header.e_shoff + (i * sizeof(Elf64_Shdr))));
    section_names_ = header.e_shstrndx;
  }

  struct Symbol {
    std::string_view name;
    bool is_imported;
    bool is_variable;  // that can be written
  };

  // Empty if they have been stripped.
  std::vector<Symbol> symbols() const {
    std::vector<Symbol> found;
    const auto table = std::ranges::find(sections_, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
    for (size_t k = 0; table != sections_.end() && k < table->sh_size; k += sizeof(Elf64_Sym)) {
      const auto symbol = at<Elf64_Sym>(table->sh_offset + k);
      const std::string_view name = text(table->sh_link, symbol.st_name);
      found.push_back({name.substr(0, name.find('@')), symbol.st_shndx == SHN_UNDEF,
                       symbol.st_size > 0 && is_writable(symbol.st_shndx)});
    }
    return found;
  }

  size_t initializers() const {
    const auto table =
        std::ranges::find(sections_, Elf64_Word{SHT_INIT_ARRAY}, &Elf64_Shdr::sh_type);
    return table == sections_.end() ? 0 : table->sh_size / sizeof(void*);
  }

 private:
  template <class Record>
  Record at(size_t offset) const {
    Record record = {};
    bytes_.copy(reinterpret_cast<char*>(&record), sizeof record, offset);
    return record;
  }

  std::string_view text(size_t section, size_t offset) const {
    const std::string_view rest = bytes_.substr(sections_.at(section).sh_offset + offset);
    return rest.substr(0, rest.find('\0'));
  }

  bool is_writable(size_t section) const {
    return section < sections_.size() && has_word(".data .bss .tdata .tbss .ldata .lbss",
                                                  text(section_names_, sections_[section].sh_name));
  }

  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  size_t section_names_ = 0;
};

}  // namespace

std::string objection_to_host_variants(const std::string& library, bool checks_rounding) {
  const Elf elf(library);
  const std::vector<Elf::Symbol> symbols = elf.symbols();
  if (symbols.empty()) return "its symbols have been stripped";
  bool has_library_state = false;
  for (const auto& [name, is_imported, is_variable] : symbols) {
    if (is_imported && checks_rounding && is_inexact(name)) return may_round;
    if (!is_variable || name.starts_with("completed.") || name.starts_with("DW.ref.") ||
        name == "__dso_handle")
      continue;
    if (!is_librarys(name)) return has_state;
    has_library_state = true;
  }
  // The linker adds one of its own.
  return elf.initializers() > 1 && !has_library_state ? "it runs code when it is loaded" : "";
}

std::string objection_to_device_variants(const std::string& ptx, bool checks_rounding) {
  if (ptx.empty()) return "its PTX was not kept";
  for (const std::string& line : split(ptx, "\n")) {
    // Where nothing is fused for the user, these come only from CUDA's mathematical functions.
    if (checks_rounding && (line.starts_with("fma.") || line.find(".approx") != std::string::npos))
      return may_round;
    // Such as `.global .align 4 .b8 name[16] = {...};`
    const std::vector<std::string> words = split(line.substr(0, line.find_first_of("[=;")), " \t");
    if (!line.starts_with('.') || std::ranges::count(words, ".global") == 0) continue;
    const std::string& name = words.back();
    if (!name.starts_with('$') && !name.starts_with("__") && !is_librarys(name)) return has_state;
  }
  return "";
}

}  // namespace kokkos_jit::jit
