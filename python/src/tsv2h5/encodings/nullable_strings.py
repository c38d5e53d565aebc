"""`nullable-string-array`: a group of text `values`, and a `mask` that only repeats which of them are empty."""

from ..member import Member
from .string_array import StringColumn


class NullableStringColumn(StringColumn):
    def __init__(self, member: Member) -> None:
        super().__init__(member.child("values"))
        self.empty_is_missing = True
