#include "jit/clang/jam.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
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

// Whether each store goes to an array that the loop touches through no other pointer. LLVM's pass
// would try harder cases too, on the word of a dependence analysis that is known to err.
bool stores_stand_apart(const llvm::Loop& loop, llvm::AAResults& aliases) {
  std::vector<const llvm::Instruction*> accesses;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& step : *block) {
      if (step.mayReadOrWriteMemory()) accesses.push_back(&step);
    }
  }
  return llvm::all_of(accesses, [&](const llvm::Instruction* one) {
    const llvm::Value* written = llvm::getLoadStorePointerOperand(one);
    return !one->mayWriteToMemory() || llvm::all_of(accesses, [&](const llvm::Instruction* other) {
      const llvm::Value* touched = llvm::getLoadStorePointerOperand(other);
      return written != nullptr && touched != nullptr &&
             (written == touched || aliases.isNoAlias(written, touched));
    });
  });
}

struct AskForJamming : llvm::PassInfoMixin<AskForJamming> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    for (llvm::Loop* outer :
         analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      if (outer->getSubLoops().size() != 1) continue;
      const llvm::Loop& inner = *outer->getSubLoops()[0];
      const auto writes = [](const llvm::Instruction& step) { return step.mayWriteToMemory(); };
      if (inner.getNumBlocks() == 1 && inner.getHeader()->size() <= longest_body &&
          carries_a_chain(inner) && llvm::none_of(*inner.getHeader(), writes) &&
          stores_stand_apart(*outer, analyses.getResult<llvm::AAManager>(function)))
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
