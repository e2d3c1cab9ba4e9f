"""`agent-tui job open ID`: a job of the service, as a session of this project."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from ..core.errors import UserError
from ..core.files import Project
from .app import open_workbench
from .options import add_model_flags, current_project, setting_flags
from .output import progress, result
from .worker import add_database_flag, open_store, require_extra

EXAMPLES = """
  agent-tui job open 3f9c2a7be1d04c58   in your clone of the job's repository: review its change, or go on with it
  agent-tui job copy 3f9c2a7be1d04c58   only make the session, and print its id"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("open", "copy"))
    parser.add_argument("id", metavar="ID", help="the job's id")
    add_database_flag(parser)
    add_model_flags(parser)


def main(options: Namespace) -> int:
    require_extra()
    project = current_project()
    session_id = _copy(options, project)
    if options.action == "open":
        return open_workbench(project, flags=setting_flags(options), resume=session_id)
    result(f"{session_id}\n")
    progress(f"Open it with: agent-tui --resume {session_id}")
    return 0


def _copy(options: Namespace, project: Project) -> str:
    from ..core.git.command import GitError, git
    from ..memory.disk import DiskMemory
    from ..service.session_log import JobLog

    with closing(open_store(options)) as store:
        job, log = store.get(options.id), JobLog(store.database, options.id)
        if not log.read()[0]:
            raise UserError(f"Job {job.id} has no session: it is {job.status}.")
        try:
            git(project.root, "cat-file", "-e", job.progress.base_commit)
        except GitError:
            hint = f"Run this in a clone of {job.order.repository}, after git fetch."
            raise UserError(f"{project.root} lacks the commit that the job began from.", hint) from None
        with closing(DiskMemory().create(project)) as copy:
            log.copy_to(copy)
            return copy.id
