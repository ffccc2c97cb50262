"""The base of every part of a saved file."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError


class Saved(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def replace(self, **changes: object) -> Self:
        return self.model_validate(dict(self) | changes)


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
