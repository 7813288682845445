"""The API's tokens. A token's id is the owner of the jobs, takes and clips made with it."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, has_id
from takesmith.db.tables import tokens

IN_FORCE = tokens.c.revoked_at.is_(None)
CAPS = ("max_queued", "max_priority")


@dataclass(frozen=True)
class Token:
    id: int | None  # None: the user's own, which sees every job, as the command line does
    max_queued: int | None = None
    max_priority: int | None = None


def create_token(db: Database, name: str, **caps: int | None) -> tuple[int, str]:
    """The new token's id and its secret, which is not stored."""
    secret = new_secret()
    insert = tokens.insert().values(name=name, sha256=hashed(secret), created_at=db.now, **caps)
    with db.write() as connection:
        return connection.execute(insert.returning(tokens.c.id)).scalar_one(), secret


def rotate_token(db: Database, token_id: int) -> str:
    """Replace the secret. The token keeps its jobs, and is in force again if it was revoked."""
    secret = new_secret()
    change_token(db, token_id, sha256=hashed(secret), revoked_at=None)
    return secret


def revoke_token(db: Database, token_id: int) -> None:
    change_token(db, token_id, revoked_at=sa.func.coalesce(tokens.c.revoked_at, db.now))


def find_token(db: Database, secret: str) -> Token | None:
    query = sa.select(*tokens.c["id", *CAPS]).where(tokens.c.sha256 == hashed(secret), IN_FORCE)
    with db.read() as connection:
        row = connection.execute(query).first()
    return Token(*row) if row else None


def list_tokens(db: Database) -> Sequence[sa.Row]:
    query = sa.select(*tokens.c["id", "name", "created_at", "revoked_at", *CAPS])
    with db.read() as connection:
        return connection.execute(query.order_by(tokens.c.id)).all()


def change_token(db: Database, token_id: int, **values: object) -> None:
    update = tokens.update().where(has_id(tokens.c.id, token_id)).values(values)
    with db.write() as connection:
        if not connection.execute(update).rowcount:
            raise NotFoundError(f"There is no token {token_id}")


def new_secret() -> str:
    return f"tks_{secrets.token_urlsafe(32)}"


def hashed(secret: str) -> str:
    """A secret is 256 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()
