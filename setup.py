"""Builds the compiled backend, unless the machine has no working C compiler."""

import os
import sys
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

SOURCE = Path("src")
HEADERS = SOURCE / "rootward" / "_base"
# Cython's own support code, such as memoryviews. It is compiled once, and not into each kernel.
RUNTIME = "rootward._base.runtime_c"
BUILD = os.environ.get("ROOTWARD_BUILD", "")
CHECKED = os.environ.get("ROOTWARD_BOUNDS_CHECKS") == "1"

if BUILD not in ("", "compiled", "python"):
    sys.exit(f"ROOTWARD_BUILD must be 'compiled' or 'python', not {BUILD!r}")

DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "binding": True,
    "cdivision": True,
    "freethreading_compatible": True,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "nonecheck": CHECKED,
    "wraparound": False,
}


class BuildKernels(build_ext):
    """Drops the extensions only if a one-line probe fails, so real compile errors still show."""

    def build_extensions(self) -> None:
        if BUILD != "compiled" and not self.compiler_works():
            self.warn(
                "no working C compiler: installing the pure-Python backend; once there is one, "
                "reinstall with pip's --force-reinstall --no-cache-dir"
            )
            self.extensions = self.distribution.ext_modules = []
            return
        generated = cythonize(
            self.extensions,
            compiler_directives=DIRECTIVES,
            build_dir=self.build_temp,
            include_path=["src"],
            force=self.force or CHECKED,
            nthreads=os.cpu_count(),
            shared_utility_qualified_name=RUNTIME,
        )
        for extension, translated in zip(self.extensions, generated, strict=True):
            extension.sources = translated.sources
            if self.compiler.compiler_type != "msvc":
                # Fused multiply-adds would round differently from the pure twins.
                extension.extra_compile_args = ["-ffp-contract=off"]
                if not CHECKED:  # A user's CFLAGS replaces Python's own, optimisation included.
                    extension.extra_compile_args += ["-O3", "-g0"]
        super().build_extensions()

    def compiler_works(self) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("#include <Python.h>\n")
            try:
                self.compiler.compile([str(probe)], output_dir=folder)
            except (BaseError, CCompilerError, OSError):
                return False
        return True


def kernel(source: Path) -> Extension:
    """One .pyx file. BuildKernels translates it, so that no generated C lands in src."""
    name = ".".join(source.relative_to(SOURCE).with_suffix("").parts)
    headers = [path.as_posix() for path in HEADERS.glob("*.h")]
    return Extension(name, [source.as_posix()], include_dirs=[str(HEADERS)], depends=headers)


if __name__ == "__main__":  # Cython's worker processes may import this file.
    kernels = [kernel(source) for source in sorted(SOURCE.rglob("*.pyx"))]
    setup(
        ext_modules=[] if BUILD == "python" else [Extension(RUNTIME, []), *kernels],
        cmdclass={"build_ext": BuildKernels},
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
