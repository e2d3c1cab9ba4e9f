"""What the workbench has open: the settings, the gateway and one conversation."""

from collections.abc import Callable
from typing import Any

from ..core.agent.agent import Agent
from ..core.errors import UserError
from ..core.llm.gateway import Gateway
from ..core.session.log import SessionLog
from ..core.settings import load_settings, save_user_settings
from ..core.workbench import Workbench
from ..memory.disk import DiskMemory
from .launch import Launch


class Desk:
    """Slow to import and to open, so the app makes it in a thread, after the first frame."""

    def __init__(self, launch: Launch, gateway: Gateway, switched: Callable[[], None]) -> None:
        self.project, self.gateway, self.memory = launch.project, gateway, DiskMemory()
        self._flags, self._switched = dict(launch.flags), switched
        loaded = load_settings(self.project.root, self._flags)
        self._settings, self.untrusted = loaded.settings, loaded.untrusted
        resumes = launch.resume or (launch.latest and self.memory.sessions(self.project))
        log = self.memory.open(self.project, launch.resume, fork=launch.fork) if resumes else None
        self.agent = self._agent_for(log or self.memory.create(self.project))

    @property
    def bench(self) -> Workbench:
        return self.agent.bench

    async def switch(self, session_id: str | None) -> None:
        """To that conversation, or to a new one."""
        if self.agent.busy:
            raise UserError("The model is still working.", "Wait for it, or cancel with Esc.")
        log = self.memory.open(self.project, session_id) if session_id else self.memory.create(self.project)
        earlier, self.agent = self.bench, self._agent_for(log)
        await earlier.aclose()
        self._switched()

    def reload_settings(self) -> None:
        loaded = load_settings(self.project.root, self._flags)
        self.bench.settings = self._settings = loaded.settings
        self.untrusted = loaded.untrusted

    def choose(self, **values: Any) -> None:
        """These hold from now on, above any flag, and are saved as the user's settings."""
        self._flags = {name: value for name, value in (self._flags | values).items() if value is not None}
        self.bench.settings = self._settings = self._settings.model_copy(update=values)
        save_user_settings(**values)

    async def close(self) -> None:
        self.agent.cancel()
        await self.agent.wait()
        await self.bench.aclose()

    def _agent_for(self, log: SessionLog) -> Agent:
        return Agent(Workbench.open(self.project, self._settings, self.gateway, log, self.memory.journal(self.project)))
