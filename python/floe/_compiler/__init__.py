"""Compiles a model's rules with numba, all into one function for the engine to call.

`kinds` has numba's types for Floe's things. `plans` says what each operation on them gives and how it is done, with the
LLVM that `emitting` writes. `lowering` puts those plans into numba's own code, with the checks that it leaves out.
"""

from floe._compiler.compiler import Compiler

__all__ = ["Compiler"]
