"""Copies the crates beside this file out of the workspace, and runs Cargo on them."""

import json
import os
import re
import shutil
import subprocess

from targets import HERE, TOOLS, Variables

ROOT = HERE.parents[1]
# The tests of crates outside the workspace build there too, so that synthesis is compiled once.
BUILDS = TOOLS.parent / "tmp/outside/target"


class Failure(Exception):
    pass


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise Failure(complaint)


class Crate:
    def __init__(self, name: str) -> None:
        self.folder = TOOLS / name
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(HERE / name, self.folder)
        shutil.copy(ROOT / "Cargo.lock", self.folder)

        def in_checkout(found: re.Match[str]) -> str:
            path = ROOT if found[1] == "facc" else ROOT / found[1]
            return f"{found[0]} path = {json.dumps(str(path))},"

        manifest = re.sub(r"^(facc[-\w]*) = \{", in_checkout, (self.folder / "Cargo.toml.in").read_text(), flags=re.MULTILINE)
        (self.folder / "Cargo.toml").write_text(manifest + "[profile.dev]\ndebug = false\n[workspace]\n")

    def cargo(self, arguments: list[str], variables: Variables) -> str:
        """Returns all that it printed."""
        environment = os.environ | {"CARGO_TARGET_DIR": str(BUILDS)} | variables
        done = subprocess.run(["cargo", *arguments], cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
        lines = [line for line in done.stderr.splitlines() if not re.match(r" *(cargo:|[\w-]+ = |Compiling|Checking)", line)]
        log = "\n".join([*lines, done.stdout])
        expect(done.returncode == 0, log[-4000:])
        return log

    def freeze(self, arguments: list[str], variables: Variables) -> str:
        path = {"PATH": f"{TOOLS.parent / 'debug'}{os.pathsep}{os.environ['PATH']}"}
        return self.cargo(["facc", "freeze", "--profile=dev", *arguments], variables | path)

    def without_clang(self, arguments: list[str], variables: Variables) -> str:
        """Fails if FACC's runtime warns, as it does if it has to leave something out."""
        log = self.cargo(arguments, variables | {"CLANG_PATH": "/nowhere"})
        expect("warning: facc-runtime" not in log, log)
        return log
