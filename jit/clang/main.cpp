// kokkos-jit-clang: takes clang++'s arguments, and compiles and links in one process.
//
// `--then` separates several commands. With `--describe` or `--skim`, a command lists the source's
// functions; `--jam` adds our pass. `--specialize IN FACTS OUT [--same-bits]` is a command of its
// own.
//
// It is a program apart from the worker so that everything else runs where LLVM is absent. Loading
// LLVM once, and not once more for the linker, is a quarter of a small shim's time.

#include <clang/Basic/Diagnostic.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Driver/Job.h>
#include <clang/Driver/Tool.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/FrontendTool/Utils.h>
#include <lld/Common/Driver.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <cstdlib>
#include <vector>

#include "jit/clang/describe.hpp"
#include "jit/clang/jam.hpp"
#include "jit/clang/specialize.hpp"

LLD_HAS_DRIVER(elf)

namespace {

using namespace kokkos_jit::jit;
using Arguments = llvm::ArrayRef<const char*>;

bool compile(Arguments arguments, clang::DiagnosticsEngine& diagnostics, Reading reading,
             bool jams) {
  clang::CompilerInstance compiler;
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments.drop_front(),
                                                 diagnostics)) {
    return false;
  }
  compiler.createDiagnostics();
  if (jams) compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(add_jamming);
  return reading == Reading::none ? clang::ExecuteCompilerInvocation(&compiler)
                                  : describe(compiler, reading);
}

bool link(Arguments arguments) {
  std::vector<const char*> command = {"ld.lld", "--threads=1"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return lld::elf::link(command, llvm::outs(), llvm::errs(), /*exitEarly=*/true,
                        /*disableOutput=*/false);
}

bool drive(Arguments words) {
  Reading reading = Reading::none;
  bool jams = false;
  std::vector<const char*> arguments = {"clang++", "--driver-mode=g++", "-Qunused-arguments"};
  for (const llvm::StringRef word : words) {
    if (word == "--describe" || word == "--skim") {
      reading = word == "--skim" ? Reading::skim : Reading::strict;
    } else if (word == "--jam") {
      jams = true;
    } else {
      arguments.push_back(word.data());
    }
  }
  auto* options = new clang::DiagnosticOptions;
  clang::DiagnosticsEngine diagnostics(new clang::DiagnosticIDs, options,
                                       new clang::TextDiagnosticPrinter(llvm::errs(), options));
  // The driver finds clang's own headers from this path. The program itself is never run.
  clang::driver::Driver driver(LLVM_BINARIES "/clang++", llvm::sys::getDefaultTargetTriple(),
                               diagnostics);
  const std::unique_ptr<clang::driver::Compilation> plan(driver.BuildCompilation(arguments));
  if (!plan || diagnostics.hasErrorOccurred()) return false;
  return llvm::all_of(plan->getJobs(), [&](const clang::driver::Command& job) {
    return job.getCreator().isLinkJob() ? link(job.getArguments())
                                        : compile(job.getArguments(), diagnostics, reading, jams);
  });
}

}  // namespace

int main(int argc, char** argv) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  bool succeeded = true;
  for (Arguments rest(argv + 1, argv + argc); succeeded && !rest.empty();) {
    const Arguments command =
        rest.take_until([](llvm::StringRef word) { return word == "--then"; });
    rest = rest.drop_front(std::min(command.size() + 1, rest.size()));
    const bool specializes = command.size() >= 4 && llvm::StringRef(command[0]) == "--specialize";
    succeeded = specializes ? specialize(command[1], command[2], command[3], command.size() == 5)
                            : drive(command);
  }
  llvm::outs().flush();
  // Tearing LLVM down would only keep the user waiting.
  std::_Exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}
