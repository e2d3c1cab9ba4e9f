"""The DBOS queue. Each run of a job is one workflow, whose only arguments are the job's id and the run's number."""

import sqlalchemy as sa
from dbos import DBOSClient, DBOSPortableJSONSerializer

from .database import Database

APPLICATION = "agent-tui"
QUEUE = "jobs"
WORKFLOW = "job"
# DBOS gives a workflow only to workers of its version. Ours never changes, so that an upgrade strands no job.
WORKFLOW_VERSION = "1"
_POLL_SECONDS = 0.2


class Queue:
    def __init__(self, database: Database) -> None:
        self._client = DBOSClient(
            system_database_url=database.url,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
        )

    def open(self, jobs_per_worker: int) -> None:
        self._client.register_queue(QUEUE, worker_concurrency=jobs_per_worker, polling_interval_sec=_POLL_SECONDS)

    def add(self, connection: sa.Connection, job_id: str, run: int) -> None:
        """In the caller's transaction, so that no crash leaves a job that waits outside the queue."""
        self._client.enqueue_in_transaction(  # pyright: ignore[reportUnknownMemberType]
            connection,
            {
                "workflow_name": WORKFLOW,
                "queue_name": QUEUE,
                "workflow_id": f"{job_id}/{run}",
                "app_version": WORKFLOW_VERSION,
            },
            job_id,
            run,
        )

    def taken(self) -> list[tuple[str, int, str]]:
        """The job, run and worker of each workflow that has begun and not ended."""
        found = self._client.list_workflows(status="PENDING", name=WORKFLOW, load_input=False, load_output=False)
        named = ((*each.workflow_id.split("/"), each.executor_id or "") for each in found)
        return [(job_id, int(run), worker) for job_id, run, worker in named]

    def drop(self, job_id: str, run: int) -> None:
        self._client.cancel_workflow(f"{job_id}/{run}")

    def close(self) -> None:
        self._client.destroy()
