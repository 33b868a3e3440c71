"""Real servers for the tests and benchmarks, installed once and run on loopback.

python tests/servers.py opensearch 9200     runs one until interrupted
python tests/servers.py install             only installs them all
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from pathlib import Path

# Not under the home folder: root's is closed to the unprivileged user that the servers need.
HOME = Path(os.environ.get("CRISISRANK_TEST_SERVERS", "/var/tmp/crisisrank-servers"))
JAVA = HOME / "conda/lib/jvm"
OPENSEARCH = "3.5.0"
ELASTICSEARCH = {"elasticsearch8": "8.19.3", "elasticsearch9": "9.2.0"}
PASSWORD = "test-only-password"
NOBODY = 65534


class Unavailable(Exception):
    """The server cannot be set up on this machine."""


def run(*command):
    if not shutil.which(command[0]):
        raise Unavailable(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, text=True, cwd=HOME)
    if done.returncode:
        raise Unavailable(f"{' '.join(command)} failed: {(done.stdout + done.stderr)[-500:]}")


def unpack(artifact, target):
    if target.exists():
        return
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        run("mvn", "-q", "dependency:copy", f"-Dartifact={artifact}:zip", f"-DoutputDirectory={scratch}")
        with zipfile.ZipFile(next(Path(scratch).glob("*.zip"))) as archive:
            archive.extractall(Path(scratch, "unpacked"))
        target.parent.mkdir(exist_ok=True)
        Path(scratch, "unpacked").rename(target)


def install(kind):
    """The server's folder. OpenSearch's environment brings the Java that every server runs on."""
    HOME.mkdir(parents=True, exist_ok=True)
    home = HOME / "conda/libexec/opensearch"
    if not home.exists():
        run(
            "micromamba",
            "create",
            "-qy",
            "-p",
            str(HOME / "conda"),
            "-c",
            "conda-forge",
            f"opensearch={OPENSEARCH}",
        )
    if kind == "opensearch":
        unpack(f"org.opensearch.plugin:opensearch-knn:{OPENSEARCH}.0", home / "plugins/opensearch-knn")
        return home
    version = ELASTICSEARCH[kind]
    unpack(f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}", HOME / kind)
    home = HOME / kind / f"elasticsearch-{version}"
    for program in (home / "bin").iterdir():
        program.chmod(0o755)
    add_missing_modules(home, version)
    return home


def add_missing_modules(home, version):
    plugin = home / "plugins/missing-modules"
    descriptor = plugin / "plugin-descriptor.properties"
    if descriptor.exists():
        return
    plugin.mkdir(parents=True, exist_ok=True)
    source = Path(__file__).absolute().with_name("MissingModules.java")
    with tempfile.TemporaryDirectory() as classes:
        run(
            f"{JAVA}/bin/javac",
            "-proc:none",
            "--release=21",
            "-cp",
            f"{home}/lib/*",
            "-d",
            classes,
            str(source),
        )
        run(f"{JAVA}/bin/jar", "cf", f"{plugin}/plugin.jar", "-C", classes, ".")
    descriptor.write_text(
        "name=missing-modules\ndescription=For tests\nversion=1\nclassname=crisisrank.MissingModules\n"
        f"java.version=21\nelasticsearch.version={version}\n"
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """One node with a scratch folder of its own. Elasticsearch asks for the user `tester` and PASSWORD."""

    def __init__(self, kind, port=None, heap="768m", quick=False):
        """`quick` leaves out the optimising compiler, which a short test does not repay."""
        self.program = "opensearch" if kind == "opensearch" else "elasticsearch"
        self.home = install(kind)
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = Path(tempfile.mkdtemp(prefix=f"{kind}-", dir=HOME))
        self.process = None
        prefix = "OPENSEARCH" if kind == "opensearch" else "ES"
        self.environment = {
            "PATH": os.environ["PATH"],
            f"{prefix}_JAVA_HOME": str(JAVA),
            f"{prefix}_PATH_CONF": str(self.folder / "config"),
            f"{prefix}_TMPDIR": str(self.folder / "tmp"),
            f"{prefix}_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}" + (" -XX:TieredStopAtLevel=1" if quick else ""),
        }
        self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        self._configure()

    def _configure(self):
        config = shutil.copytree(self.home / "config", self.folder / "config")
        options = (config / "jvm.options").read_text().splitlines()
        (config / "jvm.options").write_text("\n".join(line for line in options if "gc.log" not in line))
        settings = {
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "path.data": self.folder / "data",
            "path.logs": self.folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        if self.program == "elasticsearch":
            settings["xpack.security.enabled"] = "true"
        (config / f"{self.program}.yml").write_text("".join(f"{k}: {v}\n" for k, v in settings.items()))
        (self.folder / "logs").mkdir()
        (self.folder / "tmp").mkdir()
        if self.user:
            for path in (self.folder, *self.folder.rglob("*")):
                os.chown(path, NOBODY, NOBODY)
        if self.program == "elasticsearch":
            command = [
                self.home / "bin/elasticsearch-users",
                "useradd",
                "tester",
                "-p",
                PASSWORD,
                "-r",
                "superuser",
            ]
            subprocess.run(command, env=self.environment, check=True, capture_output=True, **self.user)

    def start(self):
        log = self.folder / "output.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                [self.home / "bin" / self.program],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self.user,
            )
        deadline = time.monotonic() + 240
        while self.process.poll() is None and time.monotonic() < deadline:
            if self._answers():
                return self
            time.sleep(0.25)
        self.kill()
        raise Unavailable(f"{self.program} did not start: {log.read_text()[-2000:]}")

    def _answers(self):
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, self.url, "tester", PASSWORD)
        opener = urllib.request.build_opener(urllib.request.HTTPBasicAuthHandler(passwords))
        try:
            opener.open(f"{self.url}/_cluster/health?wait_for_status=yellow&timeout=5s", timeout=10).close()
        except OSError:
            return False
        return True

    def kill(self):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


if __name__ == "__main__" and sys.argv[1] == "install":
    for kind in ("opensearch", *ELASTICSEARCH):
        install(kind)
elif __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Server(sys.argv[1], int(sys.argv[2]), *sys.argv[3:]) as server:
        print(server.url, flush=True)
        server.process.wait()
