"""What `pack` and `unpack` tell the user as they go."""

from ctwzip.archive.arguments import Observer
from ctwzip.cli.compress.request import Request
from ctwzip.cli.compress.task import Task
from ctwzip.cli.messages import explain, say


class MembersTask(Task):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._say = say  # until there is a progress bar to keep clear of
        self._observer = Observer(self._on_error, self._on_notice, self._on_member, self._on_error)

    def _on_error(self, error: Exception) -> None:
        self._failed = True
        self._say(explain(error))

    def _on_notice(self, line: str) -> None:
        if not self._request.quiet:
            self._say(line)

    def _on_member(self, name: str) -> None:
        if self._request.verbose and not self._request.quiet:
            self._say(name, prefix="")
