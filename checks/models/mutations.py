#!/usr/bin/env python3
"""Shows that the models can fail: plants each fault in a copy of the library, and runs its model.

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
CARGO_TEST = ["cargo", "test", "--quiet", "--package", "check-models", "--test", "models"]
SYMPTOMS = {
    "Causality violation": "a data race",
    "deadlock;": "a hang",
    "exceeded maximum number of branches": "an endless spin",
}


def copy_workspace():
    shutil.rmtree(COPY, ignore_errors=True)
    for folder in ["crates/piecework", "crates/piecework-macros", "checks/models"]:
        shutil.copytree(ROOT / folder, COPY / folder, copy_function=shutil.copyfile)
    shutil.copyfile(ROOT / "Cargo.lock", COPY / "Cargo.lock")
    manifest = (ROOT / "Cargo.toml").read_text()
    (COPY / "Cargo.toml").write_text(manifest.replace(', "examples"', ""))


def run_model(model):
    """Returns how the model failed, or None if it passed."""
    subprocess.run([*CARGO_TEST, "--no-run"], cwd=COPY, check=True, stderr=subprocess.PIPE, text=True)
    command = [*CARGO_TEST, "--", "--exact", model, "--nocapture"]
    run = subprocess.run(command, cwd=COPY, capture_output=True, text=True)
    if "running 1 test" not in run.stdout:
        sys.exit(f"there is no model named {model}")
    if run.returncode == 0:
        return None
    first = re.search(r"panicked at .*\n(.*)", run.stderr)
    message = first[1] if first else "a crash"
    return next((symptom for text, symptom in SYMPTOMS.items() if text in message), message)


def try_fault(fault):
    path = COPY / "crates/piecework/src" / fault["file"]
    sound = path.read_text()
    if sound.count(fault["old"]) != 1:
        sys.exit(f"{fault['name']}: {fault['file']} must have {fault['old']!r} exactly once")
    path.write_text(sound.replace(fault["old"], fault["new"]))
    try:
        return run_model(fault["model"])
    except subprocess.CalledProcessError as error:
        sys.exit(f"{fault['name']}: the fault does not compile\n{error.stderr}")
    finally:
        path.write_text(sound)


def main(words):
    faults = tomllib.loads((HERE / "mutations.toml").read_text())["fault"]
    faults = [fault for fault in faults if not words or any(w in fault["name"] for w in words)]
    if not faults:
        sys.exit(f"no fault's name contains any of {words}")
    copy_workspace()
    print("| Fault | Model | Caught as |\n|---|---|---|")
    missed = 0
    for fault in faults:
        symptom = try_fault(fault)
        missed += symptom is None
        print(f"| {fault['name']} | {fault['model']} | {symptom or 'NOT CAUGHT'} |", flush=True)
    if missed:
        sys.exit(f"{missed} of {len(faults)} faults were not caught")


if __name__ == "__main__":
    main(sys.argv[1:])
