"""Make `.venv` and keep it in step with the pinned requirements. Standard library only: nothing is installed yet."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PIP_PROGRESS = re.compile(r"Collecting \S+|Installing collected packages")
MYSQL_HINT = " mysqlclient needs a compiler and headers: on Debian, apt install gcc pkg-config libmariadb-dev."


def prepare(*extras: str) -> None:
    """Install requirements.txt, and requirements-NAME.txt for each extra. What is unchanged is skipped."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Sumur needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not PYTHON.exists() or not _stamp("requirements.txt").exists():
        _create()
    for name in ["requirements.txt", *(f"requirements-{extra}.txt" for extra in extras)]:
        digest = hashlib.sha256((ROOT / name).read_bytes()).hexdigest()
        if not _stamp(name).exists() or _stamp(name).read_text() != digest:
            _install(name)
            _stamp(name).write_text(digest)


def run_python(*args: str) -> None:
    """Become the environment's Python, so that signals and the exit status are its own."""
    command = [str(PYTHON), *args]
    if os.name == "nt":  # has no exec
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _stamp(name: str) -> Path:
    return VENV / f"{name}.installed"


def _create() -> None:
    _say("Making .venv...")
    for stamp in VENV.glob("*.installed"):
        stamp.unlink()
    pip = ["--without-pip"] if shutil.which("uv") else []
    if subprocess.call([sys.executable, "-m", "venv", *pip, str(VENV)], stdout=sys.stderr):
        sys.exit("Could not make .venv. On Debian and Ubuntu, install python3-venv first.")


def _install(name: str) -> None:
    _say(f"Installing {name}. This takes a minute or two, once...")
    if uv := shutil.which("uv"):
        os.environ.setdefault("UV_COMPILE_BYTECODE", "1")  # as pip does, for a quick first start
        installer = [uv, "pip", "install", "--python", str(PYTHON)]
    else:
        installer = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--progress-bar=off"]
    with subprocess.Popen([*installer, "--no-deps", "-r", str(ROOT / name)], stdout=subprocess.PIPE, text=True) as run:
        for line in run.stdout or ():  # errors go to standard error; of the rest, one line for each package is enough
            if progress := PIP_PROGRESS.match(line):
                _say(f"  {progress[0]}")
    if run.returncode:
        sys.exit(f"Could not install {name}; the lines above say why." + (MYSQL_HINT if "mysql" in name else ""))


def _say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)
