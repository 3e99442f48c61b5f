"""The one place that runs jobs side by side: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

from bidaku.errors import UserError

Result = TypeVar("Result")
PATIENCE_SECONDS = 10.0
"""How long a scheduler has to answer, and then to find a worker."""


@dataclass
class Workers:
    """Runs jobs and counts them. Each job seeds itself, so who runs it makes no difference."""

    count: int | None = None
    """By default, one for each core."""
    progress: Callable[[int, int], None] | None = None
    """Is told `done` and `total` after each job."""
    total: int = 0
    done: int = 0
    _: KW_ONLY
    cluster: str | None = None
    """A Dask scheduler's address. All of its workers are used, whatever `count` is."""
    processes: bool = False
    """For jobs that hold the GIL. The kernels release it, so threads share one copy of them."""

    def map(self, work: Callable[..., Result], jobs: Iterable[Sequence[Any]]) -> list[Result]:
        """`work(*job)` for each job, in order."""
        return list(self.each(work, jobs))

    def each(
        self, work: Callable[..., Result], jobs: Iterable[Sequence[Any]], *, ordered: bool = True
    ) -> Iterator[Result]:
        """The results as they come: in the order of the jobs, or else as each one finishes."""
        with self._parallel("generator" if ordered else "generator_unordered") as parallel:
            for result in parallel(delayed(work)(*job) for job in jobs):
                yield result
                self.done += 1
                if self.progress:
                    self.progress(self.done, self.total)

    @contextmanager
    def _parallel(self, return_as: str) -> Iterator[Parallel]:
        if self.cluster is None:
            prefer = "processes" if self.processes else "threads"
            yield Parallel(n_jobs=self.count or -1, prefer=prefer, return_as=return_as)
            return
        with _connected(self.cluster) as client:
            with parallel_config(backend="dask", client=client):
                parallel = Parallel(n_jobs=-1, return_as=return_as)
            yield parallel


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            "A cluster needs Dask, which is not installed. Run: pip install 'bidaku[cluster]'"
        ) from None
    try:
        client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise UserError(
            f"No Dask scheduler answers at “{address}”. Give the address that `dask scheduler` "
            "printed, which looks like tcp://HOST:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise UserError(
                f"The scheduler at {address} has no workers. Start some: dask worker {address}"
            ) from None
        yield client
