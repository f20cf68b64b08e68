"""Writes the results and the recap of a playbook to the file that RECORD_TO names."""

import json
import os

from ansible.plugins.callback import CallbackBase
from ansible.release import __version__


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "recorder"

    def __init__(self):
        super().__init__()
        self.results = []

    def keep(self, outcome, status):
        task, values = outcome.task, dict(outcome.result)
        self.results.append(
            {"host": outcome.host.name, "task": task.get_name(), "module": task.action, "status": status, "result": values}
        )

    def v2_runner_on_ok(self, result):
        self.keep(result, "changed" if result.is_changed() else "ok")

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self.keep(result, "failed")

    def v2_runner_on_skipped(self, result):
        self.keep(result, "skipped")

    def v2_runner_on_unreachable(self, result):
        self.keep(result, "unreachable")

    def v2_playbook_on_stats(self, stats):
        recap = {host: stats.summarize(host) for host in stats.processed}
        for counts in recap.values():
            counts["failed"] = counts.pop("failures")
        with open(os.environ["RECORD_TO"], "w", encoding="utf-8") as file:
            json.dump({"version": __version__, "results": self.results, "recap": recap}, file, default=str)
