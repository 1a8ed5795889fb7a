"""PostgreSQL, Redis and nginx, each started on loopback in a temporary folder of its own."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.lessons.missions.stored import eventually


def program(name):
    # Debian keeps these off an ordinary user's PATH.
    more = ["/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))]
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *more])):
        return found
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{name} is not installed, so the tests that need it did not run.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


class Service:
    user = None
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()

    def __enter__(self):
        # Not under pytest's folder, which only its own user may enter.
        self._folder = tempfile.TemporaryDirectory(prefix="wirelab-service-")
        self.folder = Path(self._folder.name)
        self.log = self.folder / "log"
        self.command = list(map(str, self.prepare()))
        return self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, user=self.user, stdout=log, stderr=log
            )
        eventually(lambda: self.process.poll() is not None or self.ready(), seconds=90)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(20)

    def __exit__(self, *error):
        self.stop()
        self._folder.cleanup()


class Redis(Service):
    """It saves nothing, so a restart loses everything."""

    def prepare(self):
        self.url = f"redis://127.0.0.1:{self.port}/0"
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", ""]


class PostgreSQL(Service):
    stop_signal = signal.SIGINT  # It hangs up on its clients, and doesn't wait for them.

    def prepare(self):
        if os.geteuid() == 0:  # It refuses to run as root.
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        initdb = [program("initdb"), "data", "-U", "wirelab", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, capture_output=True)
        self.url = f"postgresql://wirelab@127.0.0.1:{self.port}/postgres"
        where = ["-h", "127.0.0.1", "-p", self.port, "-k", ""]
        return [program("postgres"), "-D", "data", "-F", *where]

    def ready(self):
        return not subprocess.call([program("pg_isready"), "-q", "-d", self.url])

    def new_database(self):
        name = f"site_{secrets.token_hex(4)}"
        subprocess.run([program("createdb"), "--maintenance-db", self.url, name], check=True)
        return self.url.removesuffix("postgres") + name


class Nginx(Service):
    """Runs `servers`, which goes inside the `http` block, with a new certificate for localhost."""

    servers = ""

    def prepare(self):
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost "
            "-addext subjectAltName=DNS:localhost -keyout privkey.pem -out fullchain.pem"
        )
        openssl = [program("openssl"), *request.split()]
        subprocess.run(openssl, cwd=self.folder, check=True, capture_output=True)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log off; {scratch}\n{self.servers}\n}}"
        )
        return [program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
