"""Finding a browser for the page tests. Uses the standard library alone."""

import os
import shutil
from pathlib import Path

ON_PATH = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge", "msedge")
ON_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge")
ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")


def find_browser():
    """The path in GRADER_BROWSER, or else that of an installed Chromium, Chrome or Edge."""
    places = [os.environ.get("GRADER_BROWSER"), *map(shutil.which, ON_PATH)]
    places += (f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ON_MACOS)
    for root in map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")):
        places += (Path(root, program) for program in ON_WINDOWS if root)
    return next((str(place) for place in places if place and Path(place).is_file()), None)
