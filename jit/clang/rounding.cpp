#include "jit/clang/rounding.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/TargetParser/Triple.h>

#include <cmath>

#include "jit/inexact.hpp"

namespace kokkos_jit::jit {
namespace {

bool can_fuse(const llvm::CallInst& call) {
  const llvm::Type* type = call.getType()->getScalarType();
  const llvm::Function& function = *call.getFunction();
  return (type->isFloatTy() || type->isDoubleTy()) &&
         (!llvm::Triple(function.getParent()->getTargetTriple()).isX86() ||
          function.getFnAttribute("target-features").getValueAsString().contains("+fma"));
}

// Clang leaves `a * b + c` for LLVM to fuse or not, and LLVM does not where it knows a and b.
void settle_fusing(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* a = call.getArgOperand(0);
  llvm::Value* b = call.getArgOperand(1);
  llvm::Value* c = call.getArgOperand(2);
  call.replaceAllUsesWith(
      can_fuse(call) ? builder.CreateIntrinsic(llvm::Intrinsic::fma, {call.getType()}, {a, b, c})
                     : builder.CreateFAdd(builder.CreateFMul(a, b), c));
  call.eraseFromParent();
}

// Programs count on `pow(x, 2)` and its like being cheap. These exponents get the cheap form,
// whether or not they are known, and where they are known nothing else is left.
void shorten_powers(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(call.getNextNode());
  llvm::Value* x = call.getArgOperand(0);
  const auto number = [&](double value) { return llvm::ConstantFP::get(call.getType(), value); };
  llvm::Value* root = builder.CreateSelect(
      builder.CreateFCmpOEQ(x, number(-INFINITY)), number(INFINITY),
      builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs,
                                   builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x)));
  const std::pair<double, llvm::Value*> forms[] = {
      {2, builder.CreateFMul(x, x)}, {-1, builder.CreateFDiv(number(1), x)}, {0.5, root}};

  const auto uses = llvm::to_vector(llvm::make_pointer_range(call.uses()));
  llvm::Value* result = &call;
  for (const auto& [exponent, form] : forms) {
    result = builder.CreateSelect(builder.CreateFCmpOEQ(call.getArgOperand(1), number(exponent)),
                                  form, result);
  }
  for (llvm::Use* use : uses) use->set(result);
}

void hide_arguments(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  for (llvm::Use& argument : call.args()) {
    if (argument->getType()->isFloatingPointTy())
      argument.set(builder.CreateArithmeticFence(argument, argument->getType()));
  }
}

}  // namespace

void settle_rounding(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& step : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&step);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr || !callee->isDeclaration()) continue;
      // "sin", or "llvm.sin.f64".
      const llvm::StringRef name = callee->isIntrinsic()
                                       ? callee->getName().drop_front(5).split('.').first
                                       : callee->getName();
      if (name == "fmuladd") {
        settle_fusing(*call);
      } else if (is_inexact(name)) {
        if (has_word("pow powf powl", name)) shorten_powers(*call);
        hide_arguments(*call);
      }
    }
  }
}

}  // namespace kokkos_jit::jit
