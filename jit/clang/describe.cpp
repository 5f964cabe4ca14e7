#include "jit/clang/describe.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

#include "cache/fields.hpp"
#include "jit/worker/scratch.hpp"
#include "support/file.hpp"

namespace kokkos_jit::jit {
namespace {

class Lister : public clang::ASTConsumer {
 public:
  Lister(clang::Preprocessor& preprocessor, Reading reading)
      : preprocessor_(preprocessor), exact_(reading == Reading::strict) {
    preprocessor.setTokenWatcher([this](const clang::Token& token) { tokens_.push_back(token); });
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    context_ = &context;
    exact_ = exact_ && !context.getDiagnostics().hasErrorOccurred();
    if (!exact_) interface_.add("partial", "yes");
    list(*context.getTranslationUnitDecl(), "");
    write_file(product_file, interface_.encode());
  }

 private:
  bool is_users(const clang::Decl& declaration) const {
    const clang::SourceManager& sources = context_->getSourceManager();
    const clang::SourceLocation place = sources.getExpansionLoc(declaration.getLocation());
    const llvm::StringRef file = sources.getFilename(place);
    return place.isValid() && !declaration.isFromASTFile() && !declaration.isImplicit() &&
           !sources.isInSystemHeader(place) && !file.contains("kj-kokkos-") &&
           !file.contains("kj-package/");
  }

  // Without loading: the precompiled header's declarations are not the user's.
  void list(const clang::DeclContext& scope, const std::string& prefix) {
    for (const clang::Decl* member : scope.noload_decls()) {
      if (!is_users(*member)) continue;
      if (const clang::FunctionDecl* function = member->getAsFunction()) {
        const bool callable =
            function->getIdentifier() != nullptr && !function->isCXXInstanceMember();
        if (callable && function == function->getMostRecentDecl() &&
            !function->isFunctionTemplateSpecialization()) {
          add(*member, *function, prefix);
        }
      } else if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(member)) {
        list(*space, space->isInline() || space->isAnonymousNamespace()
                         ? prefix
                         : prefix + space->getNameAsString() + "::");
      } else if (const auto* record = llvm::dyn_cast<clang::RecordDecl>(member)) {
        list(*record, prefix + record->getNameAsString() + "::");
      } else if (const auto* block = llvm::dyn_cast<clang::LinkageSpecDecl>(member)) {
        list(*block, prefix);
      }
    }
  }

  std::string text_of(clang::SourceRange range) const {
    const clang::SourceManager& sources = context_->getSourceManager();
    return clang::Lexer::getSourceText(sources.getExpansionRange(range), sources,
                                       context_->getLangOpts())
        .str();
  }

  // The generated code has none of the user's macros, so it needs them expanded.
  std::string expanded(clang::SourceRange range) const {
    std::string text;
    if (range.isInvalid()) return text;
    for (auto token = std::ranges::find(tokens_, range.getBegin(), &clang::Token::getLocation);
         token != tokens_.end(); ++token) {
      if (!token->isAnnotation()) text += preprocessor_.getSpelling(*token) + ' ';
      if (token->getLocation() == range.getEnd()) return text;
    }
    // It ends within a token, such as `>>`.
    return text_of(range);
  }

  // Clang looks before the `template` keyword, which a function with `auto` parameters lacks.
  const clang::RawComment* comment_of(const clang::Decl& declaration,
                                      const clang::FunctionDecl& function) const {
    if (const auto* comment = context_->getRawCommentForAnyRedecl(&declaration)) return comment;
    const clang::SourceManager& sources = context_->getSourceManager();
    const auto [file, start] = sources.getDecomposedExpansionLoc(function.getInnerLocStart());
    const auto* comments = context_->Comments.getCommentsInFile(file);
    if (comments == nullptr || comments->lower_bound(start) == comments->begin()) return nullptr;
    clang::RawComment* before = std::prev(comments->lower_bound(start))->second;
    const llvm::StringRef between =
        sources.getBufferData(file).slice(context_->Comments.getCommentEndOffset(before), start);
    return before->isTrailingComment() || between.find_first_of(";{}#") != llvm::StringRef::npos
               ? nullptr
               : before;
  }

  std::string spelled(clang::QualType type) const {
    return type.getAsString(context_->getPrintingPolicy());
  }

  void add(const clang::Decl& declaration, const clang::FunctionDecl& function,
           const std::string& prefix) {
    cache::Fields fields;
    fields.add("name", prefix + function.getNameAsString());
    fields.add("result", spelled(function.getDeclaredReturnType()));
    if (function.isCXXClassMember()) fields.add("member", "yes");
    if (const clang::RawComment* comment = comment_of(declaration, function)) {
      fields.add("doc", comment->getFormattedText(context_->getSourceManager(),
                                                  context_->getDiagnostics()));
    }
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      if (parameter->isParameterPack()) {
        fields.add("variadic", "yes");
        break;
      }
      cache::Fields about;
      about.add("name", parameter->getNameAsString());
      about.add("type", spelled(parameter->getType()));
      about.add("default", text_of(parameter->getDefaultArgRange()));
      about.add("expanded default", expanded(parameter->getDefaultArgRange()));
      // A class's own names are out of reach of the generated code.
      const bool reachable = !function.isCXXClassMember() || parameter->getType()->isBuiltinType();
      if (exact_ && reachable && !parameter->getType()->isDependentType())
        about.add("fixed", "yes");
      fields.add("parameter", about.encode());
    }
    interface_.add("function", fields.encode());
  }

  clang::ASTContext* context_ = nullptr;
  clang::Preprocessor& preprocessor_;
  std::vector<clang::Token> tokens_;
  bool exact_;
  cache::Fields interface_;
};

class Listing : public clang::ASTFrontendAction {
 public:
  explicit Listing(Reading reading) : reading_(reading) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<Lister>(compiler.getPreprocessor(), reading_);
  }

  Reading reading_;
};

}  // namespace

bool describe(clang::CompilerInstance& compiler, Reading reading) {
  if (reading == Reading::skim) {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    // Or else a missing header would leave the others unrecorded.
    compiler.getDependencyOutputOpts().AddMissingHeaderDeps = true;
  }
  Listing listing(reading);
  return compiler.ExecuteAction(listing) || reading == Reading::skim;
}

}  // namespace kokkos_jit::jit
