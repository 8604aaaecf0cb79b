"""Points a project's editable install at the worktree. Gaffer puts this folder on PYTHONPATH.

Putting the worktree first on the path is not enough: a module that the change deleted or renamed would still be
found in the user's checkout, and a test that imports it would pass.
"""

import os
import sys


def redirect():
    checkout = os.environ.get("GAFFER_PYTHON_CHECKOUT")
    worktree = os.environ.get("GAFFER_PYTHON_WORKTREE")
    if not (checkout and worktree):
        return
    checkout = os.path.realpath(checkout)

    def inside(folder, path):
        return (path + os.sep).startswith(folder + os.sep)

    # An interpreter that lives in the checkout keeps its own packages.
    homes = [worktree, os.path.dirname(__file__), sys.prefix, sys.base_prefix]
    kept = [home for home in map(os.path.realpath, homes) if not inside(home, checkout)]

    def moved(path):
        real = os.path.realpath(path)
        if not inside(checkout, real) or any(inside(home, real) for home in kept):
            return path
        return worktree + real[len(checkout) :]

    sys.path[:] = [path if "-packages" in os.path.basename(path) else moved(path) for path in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            module.MAPPING.update({key: moved(path) for key, path in module.MAPPING.items()})
            module.NAMESPACES.update({key: list(map(moved, paths)) for key, paths in module.NAMESPACES.items()})
        elif name == "editables.redirector":
            places = module.RedirectingFinder._redirections
            places.update({key: moved(path) for key, path in places.items()})


def run_hidden_sitecustomize():
    """Python imports only the first sitecustomize on its path, and the user's may have one too."""
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
    ours = sys.modules.pop(__name__)
    try:
        import sitecustomize  # noqa: F401
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
        sys.modules[__name__] = ours


redirect()
run_hidden_sitecustomize()
