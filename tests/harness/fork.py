# SPDX-License-Identifier: GPL-2.0-only
"""Run a function in a child process: beside the test, or with other credentials."""
import multiprocessing
import traceback


class Child:
    def __init__(self, function, *arguments):
        context = multiprocessing.get_context("fork")
        self._answer, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=self._run, args=(sender, function, arguments),
                                        daemon=True)
        self._process.start()
        sender.close()

    @staticmethod
    def _run(sender, function, arguments):
        try:
            sender.send((True, function(*arguments)))
        except Exception:
            sender.send((False, traceback.format_exc()))

    def result(self):
        with self._answer:
            returned, value = self._answer.recv()
        self._process.join()
        assert returned, value
        return value
