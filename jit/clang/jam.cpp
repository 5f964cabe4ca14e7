#include "jit/clang/jam.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LoopUnrollAndJamPass.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kokkos_jit::jit {
namespace {

constexpr unsigned together = 8;
// A longer body has work enough to hide the wait, and eight copies would not fit the registers.
constexpr unsigned longest_body = 64;

// Whether the loop carries a value that LLVM's own vectorizer must leave alone.
bool carries_a_chain(const llvm::Loop& loop) {
  return llvm::any_of(loop.getHeader()->phis(), [&](const llvm::PHINode& phi) {
    const auto* step =
        llvm::dyn_cast<llvm::FPMathOperator>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
    return step != nullptr && !step->hasAllowReassoc() && !llvm::isa<llvm::PHINode>(step);
  });
}

// Jamming keeps the order of the copies of one block, and changes any other. Alias analysis speaks
// of one iteration only, so it is asked about whole arrays that are the same in all of them.
bool may_reorder(const llvm::Instruction& one, const llvm::Instruction& other,
                 const llvm::Loop& loop, llvm::AAResults& aliases) {
  const auto array_of = [&](const llvm::Instruction& access) -> const llvm::Value* {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
    const llvm::Value* array = pointer != nullptr ? llvm::getUnderlyingObject(pointer) : nullptr;
    return array != nullptr && loop.isLoopInvariant(array) ? array : nullptr;
  };
  const llvm::Value* first = array_of(one);
  const llvm::Value* second = array_of(other);
  return first != nullptr && second != nullptr &&
         (one.getParent() == other.getParent() || aliases.isNoAlias(first, second));
}

// LLVM's pass checks this too, but on the word of a dependence analysis that is known to err.
bool is_safe(const llvm::Loop& outer, const llvm::Loop& inner, llvm::AAResults& aliases) {
  std::vector<const llvm::Instruction*> accesses;
  for (const llvm::BasicBlock* block : outer.blocks()) {
    for (const llvm::Instruction& step : *block) {
      if (step.mayReadOrWriteMemory()) accesses.push_back(&step);
    }
  }
  return llvm::all_of(accesses, [&](const llvm::Instruction* one) {
    const auto stands_apart = [&](const llvm::Instruction* other) {
      return may_reorder(*one, *other, outer, aliases);
    };
    return !one->mayWriteToMemory() ||
           (!inner.contains(one) && llvm::all_of(accesses, stands_apart));
  });
}

struct AskForJamming : llvm::PassInfoMixin<AskForJamming> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    for (llvm::Loop* outer :
         analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      if (outer->getSubLoops().size() != 1) continue;
      const llvm::Loop& inner = *outer->getSubLoops()[0];

      if (inner.getNumBlocks() == 1 && inner.getHeader()->size() <= longest_body &&
          carries_a_chain(inner) &&
          is_safe(*outer, inner, analyses.getResult<llvm::AAManager>(function)))
        llvm::addStringMetadataToLoop(outer, "llvm.loop.unroll_and_jam.count", together);
    }
    return llvm::PreservedAnalyses::all();
  }
};

}  // namespace

// LLVM's own place for this pass is after its vectorizers, too late for them to gain from it.
void add_jamming(llvm::PassBuilder& passes) {
  passes.registerVectorizerStartEPCallback(
      [](llvm::FunctionPassManager& manager, llvm::OptimizationLevel level) {
        if (level != llvm::OptimizationLevel::O3) return;
        manager.addPass(AskForJamming());
        manager.addPass(llvm::createFunctionToLoopPassAdaptor(llvm::LoopUnrollAndJamPass(3)));
        manager.addPass(llvm::EarlyCSEPass());
      });
}

}  // namespace kokkos_jit::jit
