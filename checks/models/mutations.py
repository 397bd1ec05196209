#!/usr/bin/env python3
"""Shows that the models can fail: plants faults in a copy of the library, and runs a model on each.

`scripts/verify mutations [-- WORD...]` runs it, for the faults whose names contain any WORD.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
COPY = Path(os.environ["CARGO_TARGET_DIR"]) / "mutant"
# The copy shares the real workspace's built dependencies. With the same profile, cargo would also
# take the faulty library for the real one.
CRATES = ["piecework", "piecework-core", "piecework-trace"]
OWN_PROFILE = "".join(f"\n[profile.dev.package.{name}]\ncodegen-units = 255\n" for name in CRATES)
SWITCH = """
#[allow(dead_code)]
fn is_switched_on(fault: usize) -> bool {
    static CHOSEN: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::env::var("FAULT").unwrap().parse().unwrap());
    *CHOSEN == fault
}
"""
WATCHDOG_SECONDS = 600
SYMPTOMS = {
    "Causality violation": "a data race",
    "deadlock;": "a hang",
    "exceeded maximum number of branches": "an endless spin",
}


def copy_workspace():
    shutil.rmtree(COPY, ignore_errors=True)
    libraries = [path.relative_to(ROOT) for path in ROOT.glob("crates/piecework*")]
    for folder in [*libraries, "checks/models", "compat/rayon-core/src"]:
        shutil.copytree(ROOT / folder, COPY / folder, copy_function=shutil.copyfile)
    shutil.copyfile(ROOT / "Cargo.lock", COPY / "Cargo.lock")
    manifest = (ROOT / "Cargo.toml").read_text()
    (COPY / "Cargo.toml").write_text(manifest.replace(', "examples"', "") + OWN_PROFILE)


def plant(faults):
    """Puts every fault behind a switch, so that one build serves them all."""
    source = COPY / "crates"
    for number, fault in enumerate(faults):
        path = source / fault["file"]
        text = path.read_text()
        if text.count(fault["old"]) != 1:
            sys.exit(f"{fault['name']}: {fault['file']} must have {fault['old']!r} exactly once")
        new = fault["new"].replace("FAULTY", f"crate::is_switched_on({number})")
        path.write_text(text.replace(fault["old"], new))
    # The models compile one of the library's files into themselves.
    roots = [source / name / "src/lib.rs" for name in CRATES]
    for root in [*roots, COPY / "checks/models/tests/models/main.rs"]:
        root.write_text(root.read_text() + SWITCH)


def build():
    """Returns the path of the models' program."""
    command = ["cargo", "test", "--quiet", "--package", "check-models", "--test", "models"]
    command += ["--no-run", "--message-format=json-render-diagnostics"]
    built = subprocess.run(command, cwd=COPY, stdout=subprocess.PIPE, text=True, check=True)
    return re.findall(r'"executable":"([^"]+)"', built.stdout)[-1]


def run_model(program, model, fault_number):
    """Returns how the model failed, or None if it passed."""
    command = [program, "--exact", model, "--nocapture"]
    environment = {**os.environ, "FAULT": str(fault_number)}
    # A fault that frees memory too early can leave any bytes in a message.
    output = {"capture_output": True, "text": True, "errors": "replace"}
    run = subprocess.run(command, env=environment, timeout=WATCHDOG_SECONDS, **output)
    if "running 1 test" not in run.stdout:
        sys.exit(f"there is no model named {model}")
    if run.returncode == 0:
        return None
    first = re.search(r"panicked at .*\n(.*)", run.stderr)
    message = first[1] if first else "a crash"
    return next((symptom for text, symptom in SYMPTOMS.items() if text in message), message)


def main(words):
    faults = tomllib.loads((HERE / "mutations.toml").read_text())["fault"]
    faults = [fault for fault in faults if not words or any(w in fault["name"] for w in words)]
    if not faults:
        sys.exit(f"no fault's name contains any of {words}")
    copy_workspace()
    plant(faults)
    program = build()
    print("| Fault | Model | Caught as |\n|---|---|---|")
    missed = 0
    for number, fault in enumerate(faults):
        symptom = run_model(program, fault["model"], number)
        missed += symptom is None
        print(f"| {fault['name']} | {fault['model']} | {symptom or 'NOT CAUGHT'} |", flush=True)
    if missed:
        sys.exit(f"{missed} of {len(faults)} faults were not caught")


if __name__ == "__main__":
    main(sys.argv[1:])
