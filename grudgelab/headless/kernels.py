"""Making `python3` mean the interpreter that runs grudgelab.

Left alone, `JUPYTER_PATH` or a user's own kernel can silently select another environment.
"""

import os
import subprocess
from typing import Any

from ipykernel.kernelspec import RESOURCES, get_kernel_dict
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager


class PinnedKernelSpecs(KernelSpecManager):
    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        if kernel_name != NATIVE_KERNEL_NAME:
            return super().get_kernel_spec(kernel_name)
        return KernelSpec(resource_dir=RESOURCES, **get_kernel_dict())


class UnattendedKernel(AsyncKernelManager):
    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=PinnedKernelSpecs(), **options)

    async def start_kernel(self, *, extra_arguments: list[str], **options: Any) -> None:  # type: ignore[override]
        # The working folder is the caller's project, whose modules must not shadow ours.
        ours = ["--InteractiveShellApp.ignore_cwd=True", "--IPKernelApp.log_level=CRITICAL"]
        await super().start_kernel(
            extra_arguments=[*extra_arguments, *ours],
            env=os.environ | {"GRUDGELAB_DISPLAY": "static", "PYTHONSAFEPATH": "1"},
            stdout=subprocess.DEVNULL,
            **options,
        )
