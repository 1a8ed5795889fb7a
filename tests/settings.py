"""The real settings, kept away from the developer's own data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["WIRELAB_DATA_DIR"] = tempfile.mkdtemp(prefix="wirelab-tests-")
atexit.register(shutil.rmtree, os.environ["WIRELAB_DATA_DIR"], ignore_errors=True)

from wirelab.settings import *  # noqa: E402, F403
