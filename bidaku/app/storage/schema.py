"""The database's tables. Times are UTC. Every change here needs a migration."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _needed(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _part_of(name: str, table: str, **options: Any) -> Column[int]:
    owner = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, owner, **{"nullable": False, **options})


# What all servers on this database share, such as the key that signs cookies.
facts = Table("facts", metadata, Column("name", Text, primary_key=True), _needed("value", Text))

users = Table(
    "users",
    metadata,
    _id(),
    _needed("name", Text, unique=True),
    _needed("password_hash", Text),
    _needed("is_admin", Boolean),
    # A cookie names this, not the id, so that replacing it logs the user out everywhere.
    _needed("login_key", Text, unique=True),
    sqlite_autoincrement=True,
)

# One-time links: to make an account or, with a `user_id`, to set a new password.
invitations = Table(
    "invitations",
    metadata,
    Column("token_hash", Text, primary_key=True),
    _part_of("user_id", "users", nullable=True),
    _needed("is_admin", Boolean),
    _needed("expires_at", DateTime),
    # An account's id, or 0 for the command line. Links from the first release name no maker.
    Column("made_by", Integer),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    _id(),
    _needed("name_hash", Text),
    _needed("made_at", DateTime),
)

studies = Table(
    "studies",
    metadata,
    _id(),
    _needed("name", Text, unique=True),
    _needed("state", Text),
    _needed("version", Integer),
    _needed("pilot_key", Text, unique=True),
    _needed("created_at", DateTime),
    _needed("arrival_minute", Integer, default=0),
    _needed("arrivals", Integer, default=0),
    # The file that it was last launched from, since two folders' files can have one name.
    Column("origin", Text),
)

members = Table(
    "members",
    metadata,
    _part_of("study_id", "studies", primary_key=True),
    _part_of("user_id", "users", primary_key=True),
    _needed("role", Text),
)

# A link for each recruiter, so that nobody can slip past its checks by trimming a URL.
links = Table(
    "links",
    metadata,
    Column("token", Text, primary_key=True),
    _part_of("study_id", "studies"),
    _needed("recruiter", Text),
    UniqueConstraint("study_id", "recruiter"),
)

versions = Table(
    "versions",
    metadata,
    _id(),
    _part_of("study_id", "studies"),
    _needed("number", Integer),
    # The study's texts by name, and what its plug-in tasks declared.
    _needed("files", JSON),
    # Each list, recording and picture by its path in the study's folder, and its name in the media.
    _needed("assets", JSON),
    _needed("properties", JSON),
    _needed("analyses_set_at", DateTime),
    # Changes whenever `files` does, so that a parsed study can be cached under it.
    _needed("stamp", Text),
    _needed("release", Text),
    _needed("created_at", DateTime),
    _needed("revision", Integer, default=1, server_default="1"),
    # Recruiters' settings that `files` has lost, by which its runs still find their way back.
    Column("former_recruiters", JSON),
    UniqueConstraint("study_id", "number"),
)

# A version's earlier wordings. The one in use is in `versions`.
revisions = Table(
    "revisions",
    metadata,
    _part_of("version_id", "versions", primary_key=True),
    Column("number", Integer, primary_key=True),
    _needed("files", JSON),
    _needed("stamp", Text),
    _needed("replaced_at", DateTime),
    # What the next revision corrected in the items' keys and columns, as sentences.
    Column("corrections", JSON(none_as_null=True)),
)

# A study as it is being edited in the dashboard. It need not be valid yet.
drafts = Table(
    "drafts",
    metadata,
    _part_of("study_id", "studies", primary_key=True),
    _needed("files", JSON),
    _needed("assets", JSON),
    _needed("stamp", Text),
)

# One variant of the language in one cell: its words and sentences, and their media.
variants = Table(
    "variants",
    metadata,
    _id(),
    _part_of("version_id", "versions"),
    _needed("cell", Integer),
    _needed("number", Integer),
    _needed("materials", JSON),
    _needed("media", JSON),
    UniqueConstraint("version_id", "cell", "number"),
)

# The plans of one variant for one kind of run. `filled` counts the runs that hold a place.
pools = Table(
    "pools",
    metadata,
    _id(),
    _part_of("variant_id", "variants", index=True),
    _part_of("version_id", "versions"),
    _needed("kind", Text),
    _needed("cell", Integer),
    _needed("variant", Integer),
    _needed("drawn", Integer, default=0),
    _needed("claimed", Integer, default=0),
    _needed("filled", Integer, default=0),
    UniqueConstraint("version_id", "kind", "cell", "variant"),
)

plans = Table(
    "plans",
    metadata,
    _id(),
    _part_of("pool_id", "pools"),
    _needed("number", Integer),
    _needed("length", Integer),
    _needed("checkpoints", JSON),
    Column("gates", JSON(none_as_null=True)),
    UniqueConstraint("pool_id", "number"),
)

trials = Table(
    "trials",
    metadata,
    _part_of("plan_id", "plans", primary_key=True),
    Column("number", Integer, primary_key=True),
    _needed("phase", Text),
    _needed("attempt", Integer),
    _needed("phase_trial", Integer),
    _needed("task", Text),
    _needed("stimulus", Text),
    # The rest of the trial, and the names of its media.
    _needed("detail", JSON),
)

runs = Table(
    "runs",
    metadata,
    _id(),
    _needed("token", Text, unique=True),
    _part_of("version_id", "versions"),
    # Without an index, replacing a draft would search every run once for each of its pools.
    _part_of("pool_id", "pools", index=True),
    _part_of("plan_id", "plans", unique=True),
    _needed("kind", Text),
    _needed("status", Text),
    Column("excluded", Text),
    Column("learner", Text),
    _needed("code", Text),
    # The trials that may be answered now, and how many of them are still missing.
    _needed("open_first", Integer),
    _needed("open_last", Integer),
    _needed("missing", Integer),
    _needed("answered", Integer, default=0),
    _needed("page_loads", Integer, default=0),
    Column("last_load", Integer),
    _needed("started_at", DateTime),
    _needed("last_seen_at", DateTime),
    Column("finished_at", DateTime),
    _needed("revision", Integer, default=1, server_default="1"),
    # The browser's family and major version, the system, and the kind of input.
    Column("device", JSON(none_as_null=True)),
    # How often each sign of automation was seen.
    Column("signs", JSON(none_as_null=True)),
    Index(None, "version_id", "status", "last_seen_at"),
    # An erased participant's number must not pass to somebody else.
    sqlite_autoincrement=True,
)

responses = Table(
    "responses",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("trial", Integer, primary_key=True),
    _needed("response", Text),
    Column("correct", Boolean),
    _needed("scores", JSON),
    Column("rt_ms", Double),
    _needed("replays", Integer),
    _needed("reloaded", Boolean),
    _needed("focus_lost", Integer),
    _needed("pasted", Boolean),
    Column("output_latency_ms", Double),
    _needed("stalls", Integer),
    _needed("saved_at", DateTime),
    sqlite_with_rowid=False,
)

# The audio of a spoken answer, as FLAC, with the SHA-256 of its samples.
recordings = Table(
    "recordings",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("trial", Integer, primary_key=True),
    _needed("digest", Text),
    _needed("content", LargeBinary),
)

# What coders made of a typed or spoken answer. Rows are only added, and each coder's latest counts.
codes = Table(
    "codes",
    metadata,
    _id(),
    _part_of("run_id", "runs", index=True),
    _needed("trial", Integer),
    _needed("name", Text),
    # A name and no account, since a sheet can be filled in by anybody.
    _needed("coder", Text),
    _needed("value", Text),
    # Whether it decides between coders who disagree.
    _needed("settles", Boolean),
    _needed("coded_at", DateTime),
    sqlite_autoincrement=True,
)

# A run's place in a chain or a pair.
places = Table(
    "places",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    _part_of("pool_id", "pools", index=True),
    Column("generation", Integer),
    _needed("standing", Text),
    Column("pair", Integer),
    Column("partner_id", Integer, ForeignKey("runs.id", ondelete="SET NULL"), index=True),
    # The partner's first trial of the game.
    Column("partner_from", Integer),
    Column("leads", Boolean),
    # When a wait runs out, and how many answers the partner had given when it began.
    Column("wait_until", DateTime),
    Column("waits_since", Integer),
    # What the run was last shown of a turn, with the score so far.
    Column("outcome", JSON(none_as_null=True)),
    # For each meaning, the run whose answer this one was taught as its label.
    Column("authors", JSON(none_as_null=True)),
)

# Each language that a chain has passed on. A chain is a pool.
generations = Table(
    "generations",
    metadata,
    _id(),
    _part_of("pool_id", "pools"),
    _needed("number", Integer),
    Column("run_id", Integer, ForeignKey("runs.id", ondelete="SET NULL"), index=True),
    _needed("language", JSON),
    _needed("is_approved", Boolean),
    _needed("created_at", DateTime),
    # For each meaning, the run whose answer its label is. The study's own labels have none.
    Column("authors", JSON(none_as_null=True)),
    UniqueConstraint("pool_id", "number"),
    # An old page must not approve the generation that has replaced the one that it showed.
    sqlite_autoincrement=True,
)

# Each later sitting that a run has come to, with the code of the one that ended there.
sittings = Table(
    "sittings",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("number", Integer, primary_key=True),
    _needed("code", Text),
    _needed("paused_at", DateTime),
    _needed("opens_at", DateTime),
    _needed("closes_at", DateTime),
    Column("started_at", DateTime),
    Column("ticket", Text),
)

decisions = Table(
    "decisions",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("phase", Text, primary_key=True),
    Column("attempt", Integer, primary_key=True),
    _needed("outcome", Text),
)

# Written when a run is complete: each measure's mean in the phase.
phase_means = Table(
    "phase_means",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("phase", Text, primary_key=True),
    _needed("means", JSON),
)

# The only table with anything that names a participant.
identities = Table(
    "identities",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    _part_of("study_id", "studies"),
    _needed("recruiter", Text),
    _needed("recruiter_id", Text),
    Column("assignment", Text),
    Column("submit_to", Text),
    UniqueConstraint("recruiter_id", "recruiter", "study_id"),
)

bonus_lists = Table(
    "bonus_lists",
    metadata,
    _id(),
    _part_of("study_id", "studies"),
    _needed("recruiter", Text),
    _needed("created_at", DateTime),
)

# The ledger: what each list paid to each person. An entry outlives the run that earned it.
bonus_payments = Table(
    "bonus_payments",
    metadata,
    _id(),
    _part_of("list_id", "bonus_lists", index=True),
    Column("run_id", Integer, ForeignKey("runs.id", ondelete="SET NULL"), index=True),
    # Once the run is erased: a keyed hash of its recruiter ID, so that the ID is not paid again.
    Column("erased_payee", Text),
    _needed("cents", Integer),
)

# What one person uploaded to a lab tool. It belongs to no study.
workspaces = Table(
    "workspaces",
    metadata,
    _id(),
    _part_of("user_id", "users"),
    _needed("tool", Text),
    _needed("title", Text),
    _needed("details", JSON),
    _needed("created_at", DateTime),
    # A job that outlives its workspace must not write into somebody else's.
    sqlite_autoincrement=True,
)

workspace_files = Table(
    "workspace_files",
    metadata,
    _part_of("workspace_id", "workspaces", primary_key=True),
    Column("name", Text, primary_key=True),
    _needed("content", LargeBinary),
)

jobs = Table(
    "jobs",
    metadata,
    _id(),
    _needed("kind", Text),
    _part_of("study_id", "studies", nullable=True),
    _part_of("user_id", "users", nullable=True),
    _part_of("workspace_id", "workspaces", nullable=True),
    # Of the jobs with one topic, one is under way at a time and the latest result is kept.
    _needed("topic", Text, index=True),
    _needed("arguments", JSON),
    _needed("state", Text),
    _needed("done", Integer, default=0),
    _needed("total", Integer, default=0),
    Column("problem", Text),
    Column("result", JSON),
    _needed("alive_at", DateTime),
    sqlite_autoincrement=True,
)

job_files = Table(
    "job_files",
    metadata,
    _part_of("job_id", "jobs", primary_key=True),
    Column("name", Text, primary_key=True),
    _needed("content", LargeBinary),
)
