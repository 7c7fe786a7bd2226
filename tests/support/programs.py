"""The programs that some tests need beside Python. A test that lacks one is skipped."""

import os
import shutil
import subprocess

import pytest


def program(name):
    if not (path := shutil.which(name)):
        pytest.skip(f"{name} is not installed")
    return path


def in_browser(url, profile, *more_flags):
    """The page's HTML once a browser has opened it and run its scripts."""
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync" + " --no-sandbox" * (os.geteuid() == 0)
    command = [program("chromium"), *flags.split(), *more_flags, f"--user-data-dir={profile}"]
    shown = subprocess.run([*command, "--dump-dom", url], capture_output=True, timeout=90)
    return shown.stdout.decode()
