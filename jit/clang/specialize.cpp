#include "jit/clang/specialize.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

#include "jit/clang/rounding.hpp"
#include "kokkos_jit/kernel_abi.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

void define_facts(llvm::Module& module, const char* text) {
  llvm::GlobalVariable* declared = module.getNamedGlobal("kokkos_jit_facts");
  if (declared == nullptr) return;
  std::vector<int64_t> facts;
  for (const std::string& word : split(text, ","))
    facts.push_back(parse_number<int64_t>(word).value_or(abi::fact::unknown));
  llvm::Constant* table = llvm::ConstantDataArray::get(module.getContext(), facts);
  declared->replaceAllUsesWith(new llvm::GlobalVariable(
      module, table->getType(), /*isConstant=*/true, llvm::GlobalValue::PrivateLinkage, table));
  declared->eraseFromParent();
}

// Lets the next step choose the CPU. A function that differs from ours has a target attribute,
// without which its intrinsics might not compile.
void forget_target(llvm::Module& module) {
  const auto ours = llvm::find_if(module, [](const llvm::Function& function) {
    return !function.isDeclaration() &&
           std::string_view(function.getName()).starts_with("_ZN10kokkos_jit");
  });
  if (ours == module.end()) return;
  const llvm::Attribute usual = ours->getFnAttribute("target-features");
  for (llvm::Function& function : module) {
    if (function.getFnAttribute("target-features") != usual) continue;
    for (const char* name : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(name);
  }
}

// The linker would tell too, but only after all of a library has been optimized in vain.
bool may_open_regions(const llvm::Module& module) {
  const llvm::Value* fork = module.getFunction("__kmpc_fork_call");
  if (fork == nullptr) return false;
  llvm::SetVector<const llvm::Value*> callers;
  callers.insert(fork);
  for (size_t i = 0; i < callers.size(); ++i) {
    for (const llvm::User* user : callers[i]->users()) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      callers.insert(instruction != nullptr ? instruction->getFunction() : user);
    }
  }
  return callers.contains(module.getNamedGlobal("kokkos_jit_entry"));
}

}  // namespace

bool specialize(const char* input, const char* facts, const char* output, bool same_bits) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(input, problem, context);
  if (!module) {
    problem.print(input, llvm::errs());
    return false;
  }
  if (may_open_regions(*module)) {
    llvm::errs() << opens_regions << '\n';
    return false;
  }
  if (same_bits) settle_rounding(*module);
  define_facts(*module, facts);
  forget_target(*module);
  // What the kernel does not use is then dropped before it is optimized, and a variable that it
  // never writes becomes a constant.
  for (llvm::GlobalObject& global : module->global_objects()) {
    if (!global.isDeclaration() && global.hasHiddenVisibility() && global.hasExternalLinkage())
      global.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  std::error_code error;
  llvm::raw_fd_ostream stream(output, error);
  if (!error) llvm::WriteBitcodeToFile(*module, stream);
  return !error;
}

}  // namespace kokkos_jit::jit
