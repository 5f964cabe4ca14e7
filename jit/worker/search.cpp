#include "jit/worker/search.hpp"

#include <unistd.h>

#include <algorithm>

#include "jit/inputs.hpp"
#include "jit/installation.hpp"
#include "jit/tokens.hpp"
#include "jit/worker/scratch.hpp"
#include "jit/worker/toolchain.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

using Strings = std::vector<std::string>;

// The values of an option in KOKKOS_JIT_FLAGS, which may be written `-Ix` or `-I x`.
Strings values_of(const Order& order, std::string_view option) {
  Strings values;
  const Strings flags = order.settings->flags();
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] == option && i + 1 < flags.size()) {
      values.push_back(flags[++i]);
    } else if (flags[i].starts_with(option)) {
      values.push_back(flags[i].substr(option.size()));
    }
  }
  return values;
}

Strings joined(std::initializer_list<Strings> lists) {
  Strings all;
  for (const Strings& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

class HeaderSearch {
 public:
  HeaderSearch(const Order& order, const std::set<std::string>& read, Search& found)
      : order_(order),
        places_(order.places()),
        read_(read),
        found_(found),
        folders_(joined({values_of(order, "-I"), values_of(order, "-isystem"),
                         values_of(order, "-iquote"), values_of(order, "-idirafter"),
                         split(order.environment["CPATH"], ":"),
                         split(order.environment["CPLUS_INCLUDE_PATH"], ":")})) {
    for (size_t i = 0; i < order.request.include_dirs.size(); ++i)
      folders_.push_back(concat(place::include, i));
  }

  void run() {
    std::string macros;
    for (const std::string& macro : values_of(order_, "-D"))
      macros += concat("#define ", replace_all(macro, "=", " "), '\n');
    follow(macros + order_.request.users_text, "");
    for (const std::string& file : read_) {
      if (belongs_to_user(places_, file)) add(file);
    }
    if (asks_by_macro_ && makes_strings_) found_.is_complete = false;
  }

 private:
  void add(const std::string& file) {
    if (!found_.files.insert(file).second) return;
    // It may have been included through a macro, so that its name stands in no text.
    for (const std::string& folder : folders_) {
      if (file.starts_with(folder + '/')) try_everywhere(file.substr(folder.size() + 1));
    }
    // A skim lists the headers that it missed too.
    if (const std::string path = resolve(places_, file); access(path.c_str(), R_OK) == 0)
      follow(read_file(path), folder_of(file));
  }

  void follow(const std::string& text, const std::string& own_folder) {
    found_.texts.push_back(text);
    const std::vector<Token> tokens = tokens_of(text);
    for (size_t i = 0; i < tokens.size(); ++i) {
      const std::string name = tokens[i].header();
      makes_strings_ |= tokens[i].directive == "define" && tokens[i].text == "#";
      asks_by_macro_ |= i >= 2 && tokens[i - 2].text == "__has_include" &&
                        tokens[i - 1].text == "(" && name.empty();
      // Most strings in a macro are messages.
      if (name.empty() ||
          (tokens[i].directive == "define" && name.find_first_of(" %\\") != std::string::npos))
        continue;
      if (!own_folder.empty() && tokens[i].text[0] == '"' && !name.starts_with('/'))
        found_.tried.insert(concat(own_folder, '/', name));
      try_everywhere(name);
      if (!is_standard_header(name) && !name_of(name).starts_with("Kokkos") &&
          !name.starts_with("kokkos_jit/"))
        add_installed(name);
    }
  }

  void try_everywhere(const std::string& name) {
    if (name.starts_with('/')) {
      found_.tried.insert(name);
      return;
    }
    for (const std::string& folder : folders_) found_.tried.insert(concat(folder, '/', name));
    if (is_standard_header(name)) return;
    for (const char* folder : {place::kokkos_headers, "/usr/local/include", "/usr/include"})
      found_.tried.insert(concat(folder, '/', name));
  }

  // Of the files read whose path ends in `name`, the one that lies highest is the library's header
  // of that name, unless the user has one.
  void add_installed(const std::string& name) {
    std::string ending = name.starts_with('/') ? name : '/' + name;
    if (const size_t dots = ending.rfind("./"); dots != std::string::npos)
      ending.erase(0, dots + 1);
    const std::string* best = nullptr;
    for (const std::string& file : read_) {
      if (!file.ends_with(ending)) continue;
      if (belongs_to_user(places_, file)) return;
      if (best == nullptr || std::ranges::count(file, '/') < std::ranges::count(*best, '/'))
        best = &file;
    }
    if (best != nullptr) add(*best);
  }

  const Order& order_;
  const Places places_;
  const std::set<std::string>& read_;
  Search& found_;
  Strings folders_;
  bool asks_by_macro_ = false;
  bool makes_strings_ = false;
};

// Linkers differ in the order of their own folders, so every folder counts. Within one, a shared
// library hides the archive, and is not copied into the shim.
void search_libraries(const Order& order, Search& found) {
  const Request& request = order.request;
  const Strings folders = joined({values_of(order, "-L"),
                                  library_folders(request),
                                  split(order.environment["LIBRARY_PATH"], ":"),
                                  split(build.link_folders, ":"),
                                  {"/usr/local/lib"}});
  const Strings libraries = joined({request.libraries, values_of(order, "-l")});
  for (size_t i = 0; i < libraries.size(); ++i) {
    const std::string& library = libraries[i];
    if (library.starts_with('/')) {
      if (library.ends_with(".a"))
        found.files.insert(concat(place::library, i, '/', name_of(library)));
      continue;
    }
    for (const std::string& folder : folders) {
      const std::string stem = concat(folder, "/lib", library);
      if (access((stem + ".so").c_str(), R_OK) == 0) continue;
      found.files.insert(stem + ".a");
      found.tried.insert(stem + ".so");
    }
  }
  for (const std::string& flag : order.settings->flags()) {
    if (flag.starts_with('/') && (flag.ends_with(".a") || flag.ends_with(".o")))
      found.files.insert(flag);
  }
}

}  // namespace

Search::Search(const Order& order, const std::set<std::string>& read) {
  const Request& request = order.request;
  if (request.users_text.empty()) return;
  if (request.bitcode.empty()) HeaderSearch(order, read, *this).run();
  if (request.product != Product::interface) search_libraries(order, *this);
  std::erase_if(tried, [&](const std::string& file) {
    return read.contains(file) || files.contains(file) ||
           !(file.starts_with('/') || file.starts_with("kj-"));
  });
}

std::set<std::string> read_dependencies(const std::string& rule) {
  std::vector<std::string> files(1);
  for (size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view rest = std::string_view(rule).substr(i);
    if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$")) {
      files.back() += rule[++i];
    } else if (rest.starts_with("\\\n") || rest[0] == ' ' || rest[0] == '\n') {
      files.emplace_back();
    } else {
      files.back() += rule[i];
    }
  }
  for (std::string& file : files) {
    if (file.starts_with(Scratch::prefix)) file.erase(0, Scratch::prefix.size());
    if (file.starts_with("./")) file.erase(0, 2);
  }
  std::set<std::string> unique(files.begin(), files.end());
  for (const char* own : {"", source_file, prelude_file, precompiled_file}) unique.erase(own);
  return unique;
}

}  // namespace kokkos_jit::jit
