"""Sets up `.venv` in the checkout, for run.py and test.py.

Uses only the standard library and Python 3.6's syntax, so that an old Python can say it is too old.
"""

import ctypes
import hashlib
import importlib.util
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
_RECEIPT = VENV / "installed.json"  # Written last, so its absence marks an interrupted install.
_MACOS_14_KERNEL = 23
_LARGE_DOWNLOAD = re.compile(r"Downloading (?:\S*/)?(\w+)-\S+ \((\d{2,})\.\d MB\)")

# The libraries that Qt's wheels leave to the system, each with its Debian package.
_QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def run_python(arguments: "list[str]", extras: "list[str]", folder: "Path | None" = None) -> int:
    """Set up if need be, then run the environment's Python. Return its exit status."""
    try:
        obstacle = unsupported()
        if obstacle:
            sys.exit(f"segviewer cannot be installed here: {obstacle}.")
        _install_system_packages()
        _install_python_packages(set(extras))
        return subprocess.call([str(PYTHON), *arguments], cwd=folder)
    except KeyboardInterrupt:
        print("\nStopped. Run the same command to start again.", file=sys.stderr)
        return 130


def take_extras(words: "list[str]") -> "tuple[list[str], list[str]]":
    """Part the set-up's own options from the words that are passed on."""
    options = {"--with-heic": "heic", "--with-lint": "lint"}
    return [w for w in words if w not in options], [options[w] for w in words if w in options]


def has_display() -> bool:
    if os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return False
    names = "DISPLAY", "WAYLAND_DISPLAY"
    return platform.system() != "Linux" or any(os.environ.get(name) for name in names)


def unsupported() -> "str | None":
    """Return why the dependencies have no wheels for this Python or system, if they have none."""
    python, system, machine = sys.version_info[:2], platform.system(), platform.machine().lower()
    if not (3, 11) <= python <= (3, 14):
        return f"it needs Python 3.11 to 3.14, and this is {python[0]}.{python[1]}"
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "it needs the standard CPython, not PyPy or a free-threaded build"
    if sys.maxsize < 2**32:
        return "it needs a 64-bit Python"
    if system == "Linux" and machine in ("x86_64", "aarch64"):
        library, version = platform.libc_ver()
        oldest = "2.34" if machine == "x86_64" else "2.39"
        if library != "glibc" or _numbers(version) < _numbers(oldest):
            return f"it needs glibc {oldest} or later, and this system has {version or 'none'}"
    elif system == "Darwin":
        # Some builds of Python call every recent macOS 10.16, so ask for the kernel's version.
        if _numbers(platform.release()) < [_MACOS_14_KERNEL]:
            return "it needs macOS 14 or later"
        if machine == "x86_64" and python > (3, 13):
            return "on an Intel Mac it needs Python 3.11 to 3.13"
    elif system != "Windows" or sysconfig.get_platform() != "win-amd64":
        return f"it needs Linux, macOS or x64 Windows, and this is {system} on {machine}"
    return None


def _numbers(version: str) -> "list[int]":
    return [int(part) for part in version.split(".") if part.isdigit()]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _install_system_packages() -> None:
    if platform.system() != "Linux":
        return
    libraries = {**_QT_LIBRARIES, **(_X11_LIBRARIES if has_display() else {})}
    absent = [library for library in libraries if not _loads(library)]
    if not shutil.which("apt-get"):
        if absent:
            print(f"Qt may need these system libraries: {' '.join(absent)}", file=sys.stderr)
        return
    packages = [libraries[library] for library in absent]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        packages.append("fonts-dejavu-core")
    if not importlib.util.find_spec("ensurepip"):
        packages.append(f"python3.{sys.version_info[1]}-venv")
    if not packages:
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    advice = f"sudo apt-get update && sudo {' '.join(install)}"
    if os.geteuid() != 0:
        sys.exit(f"Some system packages are missing. Run this, then try again:\n\n  {advice}")
    print(f"Installing system packages: {' '.join(packages)}", flush=True)
    subprocess.call(["apt-get", "update"])  # One unreachable source need not stop the install.
    if subprocess.call(install, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}):
        sys.exit(f"The system packages could not be installed. To try by hand:\n\n  {advice}")


def _install_python_packages(extras: "set[str]") -> None:
    home = [str(ROOT), *sys.version_info[:2]]
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    receipt = json.loads(_RECEIPT.read_bytes()) if _RECEIPT.exists() and PYTHON.exists() else {}
    extras = extras | set(receipt.get("extras", []))
    wanted = {"home": home, "project": project, "extras": sorted(extras)}
    if receipt == wanted:
        return

    if receipt.get("home") == home:
        _RECEIPT.unlink()
    else:
        receipt = {}
        print(f"Making an environment in {VENV}", flush=True)
        if subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)]):
            sys.exit("The environment could not be made; the lines above say why.")
    print("Installing segviewer and its libraries. This takes a few minutes, once.", flush=True)
    status = _pip_install(f".[{','.join(sorted(extras))}]" if extras else ".")
    if status == 0:
        _write_receipt(wanted)
        if not receipt:  # After an update, or if this is cut short, the window sees to the rest.
            print("Compiling the methods for this computer. This takes a minute or so.", flush=True)
            subprocess.call([str(PYTHON), "-m", "segviewer", "compile"], cwd=ROOT)
        return
    if receipt and status == 1:  # pip gave up in good order, so what worked before still does.
        _write_receipt(receipt)
    sys.exit("The install failed; the lines above say why. Run the same command to try again.")


def _pip_install(project: str) -> int:
    """Return pip's exit status. Its errors show, and of its other lines only the milestones."""
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    command += ["--prefer-binary", "--progress-bar", "off", "--editable", project]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, errors="replace") as pip:
        for line in pip.stdout or ():
            large = _LARGE_DOWNLOAD.search(line)
            if large:
                print(f"  Downloading {large.group(1)} ({large.group(2)} MB)", flush=True)
            elif line.startswith("Installing collected packages"):
                print(f"  Unpacking {line.count(',') + 1} packages", flush=True)
    return pip.returncode


def _write_receipt(receipt: object) -> None:
    draft = _RECEIPT.with_suffix(".part")
    draft.write_text(json.dumps(receipt))
    draft.replace(_RECEIPT)
