import contextlib
import os
import shutil

import pytest

_UNWANTED_FEATURES = (
    # Each new window would load the address bar's own pages, which costs two seconds of a core.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    # Our list takes the place of Playwright's, so it repeats that one.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning",
)


@contextlib.contextmanager
def open_chromium():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.skip("Chromium is not on PATH, and $CHROMIUM does not name it")
    with sync_playwright() as playwright:
        # Playwright waits for ever on input that it sent to a frame whose own process then ends.
        options = ["--disable-gpu", "--disable-site-isolation-trials"]
        options.append("--host-resolver-rules=MAP *.test 127.0.0.1")  # as a server's names would be
        options.append(f"--disable-features={','.join(_UNWANTED_FEATURES)}")
        browser = playwright.chromium.launch(executable_path=path, args=options)
        yield browser
        browser.close()
