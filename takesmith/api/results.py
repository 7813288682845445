"""The table of takes, a page at a time."""

from typing import Annotated, Any

from fastapi import Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from takesmith.api.guard import Db, Owner, guarded_router
from takesmith.api.jobs import MAX_PAGE
from takesmith.db import results
from takesmith.db.jobs import MAX_ID
from takesmith.engine.methods import MethodName

router = guarded_router("takes")


def split_names(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(name for text in texts for name in text.split(",") if name))


ColumnNames = Annotated[list[str], AfterValidator(split_names)]


class Filters(BaseModel):
    """A row passes if, for every filter given, its value is one of the filter's."""

    model_config = ConfigDict(extra="forbid")

    job: list[int] = []
    take: list[int] = []
    line: list[str] = []
    speaker: list[str] = []
    chapter: list[str] = []
    case: list[str] = []
    phase: list[str] = []
    setting: list[str] = []
    method: list[MethodName] = []
    n: list[int] = []
    beam: list[int] = []
    chunk_ms: list[int] = []
    seed: list[int] = []
    model: list[str] = []
    voice: list[str] = []
    flagged: list[bool] = []


class PageQuery(Filters):
    columns: ColumnNames = Field([], description="Default: all.")
    group_by: ColumnNames = Field([], description="Give a row of means for each group.")
    sort: ColumnNames = Field([], description="-wer puts the highest first.")
    every_order: bool = Field(False, description="Include lines with no take, and their state.")
    limit: int = Field(100, ge=1, le=MAX_PAGE)
    offset: int = Field(0, ge=0, le=MAX_ID)


class Page(BaseModel):
    rows: list[dict[str, Any]]
    next_offset: int | None = Field(description="Null on the last page.")


@router.get("/results")
def list_results(query: Annotated[PageQuery, Query()], db: Db, owner: Owner) -> Page:
    """The same rows and filters as `takesmith results`."""
    shape = query.model_dump()
    filters = {name: shape.pop(name) for name in Filters.model_fields}
    shape["limit"] += 1  # one row more tells whether there is another page
    rows = list(results.rows(db, results.Query(filters, owner=owner, **shape)))
    following = query.offset + query.limit if len(rows) > query.limit else None
    return Page(rows=rows[: query.limit], next_offset=following)
