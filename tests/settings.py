"""The real settings, kept away from the developer's own data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["WIRELAB_DATA_DIR"] = tempfile.mkdtemp(prefix="wirelab-tests-")
atexit.register(shutil.rmtree, os.environ["WIRELAB_DATA_DIR"], ignore_errors=True)
# Every site that a test starts inherits this environment, and would migrate their real database.
for name in ("DATABASE_URL", "REDIS_URL", "WIRELAB_REFERENCE_URL"):
    os.environ.pop(name, None)

from wirelab import extras  # noqa: E402
from wirelab.settings import *  # noqa: E402, F403

# A file, as in real use: a database in memory refuses to read while another thread writes.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # noqa: F405
if url := os.environ.get("TEST_DATABASE_URL"):
    DATABASES = {"default": extras.postgresql(url, lock_seconds=10)}
