"""The hall on two web processes. PostgreSQL and Redis share the machine, and are not counted."""

from tests.bench.hall import hold
from tests.services import PostgreSQL, Redis
from tests.site import Site


def measure(folder):
    with PostgreSQL() as postgresql, Redis() as redis:
        env = {"DATABASE_URL": postgresql.new_database(), "REDIS_URL": redis.url}
        run = hold(Site(folder / "data", "--workers", 2, env=env), 500, 60)
    yield "500 learners for 60 s, `--workers 2`", run
