"""Where joblib runs the experiments' rounds, folds and photos."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from joblib import parallel_config
from threadpoolctl import threadpool_limits

from wallscan.errors import BadOptionError

CONNECT_SECONDS = 10


@contextmanager
def workers(scheduler: str | None, jobs: int) -> Iterator[None]:
    """On the Dask cluster at ``scheduler``, or else in ``jobs`` local processes."""
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))  # as in the workers, so that sums round the same way
        if scheduler is None:
            stack.enter_context(parallel_config("loky", n_jobs=jobs, inner_max_num_threads=1))
        else:
            from distributed import Client

            try:
                stack.enter_context(Client(scheduler, timeout=CONNECT_SECONDS))
            except (OSError, ValueError) as error:
                raise BadOptionError(f"No Dask scheduler answers at {scheduler}: {error}") from error
            stack.enter_context(parallel_config("dask", n_jobs=-1))
        yield
