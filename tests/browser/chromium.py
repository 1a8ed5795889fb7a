"""Finding a Chromium. Run as a module, it downloads Playwright's own if there is none."""

import shutil
import subprocess
import sys

from playwright.sync_api import Error, sync_playwright


def launch(playwright, *flags, **options):
    installed = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    program = next(filter(None, installed), None)
    return playwright.chromium.launch(executable_path=program, args=flags, **options)


if __name__ == "__main__":
    try:
        with sync_playwright() as playwright:
            launch(playwright).close()
    except Error:
        print("No Chromium was found; trying to download one for the browser tests.", flush=True)
        sys.exit(subprocess.call([sys.executable, "-m", "playwright", "install", "chromium"]))
