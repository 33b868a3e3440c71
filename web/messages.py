"""What the API takes and gives. The OpenAPI description is made from these."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from ..search.triage import Show

MAX_POSTS = 1000

Name = Annotated[str, Field(min_length=1, max_length=2000)]
Names = Annotated[list[Name], Field(max_length=20)]


class Search(BaseModel):
    """Give `q`, `topic` or `like`. A post passes a filter by matching any one of its values."""

    model_config = ConfigDict(extra="forbid")

    q: str = Field("", max_length=2000, description="What is sought, in plain words.")
    topic: Name | None = Field(None, description="The id of a served topic, or `facts`.")
    like: Names = Field([], description="Ids of posts that the hits should resemble.")
    place: Names = []
    org: Names = []
    category: Names = []
    since: datetime | None = Field(None, description="Inclusive. UTC unless it has a zone.")
    until: datetime | None = Field(None, description="Exclusive.")
    show: Show = Field("all", description="Only the posts with this judgment.")


class NextPosts(Search):
    limit: int = Field(20, ge=1, le=MAX_POSTS)
    read: list[Name] = Field([], max_length=MAX_POSTS, description="Ids to leave out, with their copies.")


class Judging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    topic: Name = Field(description="The `topic` of a search's reply.")
    relevant: dict[Name, StrictBool | None] = Field(
        max_length=MAX_POSTS, description="By post id. Null withdraws a judgment."
    )


class Reason(BaseModel):
    label: str
    value: float


class Post(BaseModel):
    id: str
    text: str
    created_at: str | None = None
    author: str | None = None
    url: str | None = None
    lang: str | None = None
    locations: list[str] = []
    organizations: list[str] = []
    categories: list[str] = []
    group: str = Field(description="The same for posts that begin alike.")


class RankedPost(Post):
    rank: int
    score: float
    copies: int = Field(description="How many posts this stands for, itself included.")
    relevant: bool | None = None
    judged_as: str = Field(description="The id to judge it by: that of a judged copy, or else its own.")
    why: list[Reason] = Field([], description="The parts of the score.")


class Results(BaseModel):
    topic: str = Field(description="The id under which this search's judgments are kept.")
    posts: list[RankedPost]
    more: bool
    judgments: dict[str, bool] = Field(description="All those of the topic, by post id.")
    like: list[Post]


class ServedTopic(BaseModel):
    id: str
    title: str
    description: str


class Index(BaseModel):
    name: str
    posts: int
    topics: list[ServedTopic]


class Problem(BaseModel):
    error: str
