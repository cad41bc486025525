"""numba's compiler, made to optimise each piece of code once.

Left alone, numba optimises a function and makes machine code of it, and does both again as a part
of each caller, and of each caller's caller. Here a helper stops at LLVM's bitcode, which is
optimised only if it will not be inlined. Only a kernel that Python calls becomes machine code.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
from numba.core import typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult

# For what no kernel has: `with`, closures, `raise`, loops over mixed tuples and sums of arrays.
_NEEDLESS_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.RewriteDynamicRaises,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,  # marks where references end, and kernels count none
)


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """The code of one function, and the bitcode of all that it calls, with the callers last."""

    def __init__(self, context: Any, name: str) -> None:
        super().__init__(context.codegen(), name)
        self.to_inline: dict[bytes, None] = {}
        self.optimised: dict[bytes, None] = {}

    def add_linking_library(self, library: Any) -> None:
        library._ensure_finalized()
        if isinstance(library, _HelperLibrary):
            self.to_inline |= library.to_inline
            self.optimised |= library.optimised
        else:  # one of numba's own, such as `min`
            self.to_inline[library._get_module_for_linking().as_bitcode()] = None

    def _optimize_functions(self, module: Any) -> None:
        """Only turns variables into values, which leaves a fraction of the code to pass on."""
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._pass_builder())

    def _optimize_final_module(self) -> None:
        self._take_in(self.to_inline)
        builder = self._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)

    def _take_in(self, pieces: dict[bytes, None]) -> None:
        while pieces:  # from the last, since the linker takes only what is called by then
            self._final_module.link_in(llvm.parse_bitcode(pieces.popitem()[0]))
        self._relink("linkonce_odr", "internal")

    def _relink(self, old: str, new: str) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name == old:
                function.linkage = new

    def _pass_builder(self) -> Any:
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        return llvm.create_pass_builder(self.codegen._tm, tuning)


class _HelperLibrary(_Library):
    is_inlined = False

    def finalize(self) -> None:
        if not self.is_inlined:
            self._optimize_final_module()
        self._relink("external", "linkonce_odr")  # two processes' copies of it may meet
        pieces = self.to_inline if self.is_inlined else self.optimised
        pieces[self._final_module.as_bitcode()] = None
        self._finalized = True


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        self._take_in(self.optimised)

    def _finalize_specific(self) -> None:
        # LLVM ends by calling back into Python, where on the main thread a Ctrl-C would be lost.
        with ThreadPoolExecutor(1) as other_thread:
            other_thread.submit(super()._finalize_specific).result()


class _Compiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0] not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class KernelCompiler(_Compiler):
    def define_pipelines(self) -> list[Any]:
        self.state.library = _KernelLibrary(self.state.targetctx, self.state.func_id.func_name)
        self.state.library.enable_object_caching()
        return super().define_pipelines()

    @staticmethod
    def to_save(result: Any) -> Any:
        return result._replace(type_annotation=None)._reduce()

    @staticmethod
    def restored(context: Any, saved: Any) -> Any:
        return CompileResult._rebuild(context, *saved)


class HelperCompiler(_Compiler):
    def define_pipelines(self) -> list[Any]:
        self.state.library = _HelperLibrary(self.state.targetctx, self.state.func_id.func_name)
        self.state.library.is_inlined = self.state.flags.forceinline
        self.state.flags.no_compile = True
        self.state.func_id.unique_id = 0  # a part of its symbol, which all processes must agree on
        return super().define_pipelines()

    @staticmethod
    def to_save(result: Any) -> Any:
        result.library._ensure_finalized()
        result.fndesc.typemap = result.fndesc.calltypes = None  # as numba does before it saves
        return result.library.to_inline, result.library.optimised, result.fndesc, result.signature

    @staticmethod
    def restored(context: Any, saved: Any) -> Any:
        to_inline, optimised, description, signature = saved
        library = _HelperLibrary(context, description.qualname)
        library.to_inline, library.optimised, library._finalized = to_inline, optimised, True
        blank = CompileResult(*[None] * len(CompileResult._fields))
        return blank._replace(library=library, fndesc=description, signature=signature)


_call_types: dict[tuple[Any, ...], Any] = {}


@contextmanager
def remembering_call_types() -> Iterator[None]:
    """For each `+` or `[]`, numba tries dozens of meanings, and does so again in each round.

    The compiler's lock must be held, so that nobody else's code is compiled meanwhile.
    """
    work_out = types.BaseFunction.get_call_type

    def recall(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        # Each of these objects notes the meanings that it has found, so an equal one will not do.
        key = id(function), function, *arguments, *dict(keywords).items()
        if key not in _call_types:
            _call_types[key] = work_out(function, context, arguments, keywords)
        return _call_types[key]

    types.BaseFunction.get_call_type = recall
    try:
        yield
    finally:
        types.BaseFunction.get_call_type = work_out
