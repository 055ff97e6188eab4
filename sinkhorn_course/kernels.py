"""The kernels that the course starts, for JupyterLab and for `progress`."""

import zmq
from ipykernel.kernelspec import RESOURCES, get_kernel_dict
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager

# Without encryption, the other users of a computer could read what a kernel shows.
ENCRYPTION = "auto" if zmq.has("curve") else "disabled"


class OwnPython(KernelSpecManager):
    """The kernel "python3" is always this Python. One from the user's home folder would lack `ottools`."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        if kernel_name != "python3":
            return super().get_kernel_spec(kernel_name)
        return KernelSpec(resource_dir=RESOURCES, **get_kernel_dict(["--ext=sinkhorn_course.advice"]))
