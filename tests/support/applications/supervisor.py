"""Supervisor's web page, whose plain links stop and start two services."""

import sys

from tests.support import runs
from tests.support.applications.application import Application

_CONFIG = """[supervisord]
nodaemon = true
logfile = {folder}/supervisord.log
pidfile = {folder}/supervisord.pid
childlogdir = {folder}

[inet_http_server]
port = 127.0.0.1:{port}
username = admin
password = correct-horse-7

[supervisorctl]
serverurl = http://127.0.0.1:{port}
username = admin
password = correct-horse-7

[rpcinterface:supervisor]
supervisor.rpcinterface_factory = supervisor.rpcinterface:make_main_rpcinterface

[program:mailer]
command = sh -c "echo ready; exec sleep 600"
startsecs = 0

[program:worker]
command = sh -c "echo ready; exec sleep 600"
startsecs = 0
"""


class Supervisor(Application):
    auth = "admin:correct-horse-7"

    def start(self):
        self._config = self.folder / "supervisord.conf"
        self._config.write_text(_CONFIG.format(folder=self.folder, port=self.port))
        self.serve(sys.executable, "-m", "supervisor.supervisord", "-c", self._config, port=self.port, log=self.log)
        runs.wait_until(lambda: self.state()["logs"] == ["ready\n"] * 2)

    def state(self):
        """The services' process ids, and their logs, which a link can clear."""
        pids = self.run(sys.executable, "-m", "supervisor.supervisorctl", "-c", self._config, "pid", "all")
        return {"pids": pids, "logs": [path.read_text() for path in sorted(self.folder.glob("*-stdout-*.log"))]}
