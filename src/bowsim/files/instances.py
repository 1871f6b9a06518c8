"""Instances in JSON: documents, keywords and their matrix. ValidBOW is checked on the way in."""

from typing import Annotated, Any, Literal

from pydantic import Field, PydanticUserError, TypeAdapter

from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.vectors import Vec
from bowsim.fast.texts import TextEmbedding
from bowsim.files.exact_json import Schema, json_text, parse_json, validate
from bowsim.files.matrices import AnyMatrix, shape_of, spell_matrix
from bowsim.files.values import Values
from bowsim.similarity.embedding import BowEmbedding
from bowsim.similarity.occurrence import KeywordList, Occurrence
from bowsim.similarity.texts import WORD_OCCURRENCE, Keywords, Texts


class InstanceSchema(Schema):
    """A predicate is code, so a file says only whether it is the library's or the user's own."""

    occurrence: Literal["words", "custom"] = "words"
    documents: Annotated[list[Any], Field(min_length=1)]
    keywords: Annotated[list[Any], Field(min_length=1)]
    matrix: AnyMatrix

    def build(
        self, values: Values, given: Occurrence[Any, Any] | None
    ) -> BowEmbedding[Any, Any, Any, Any, Any]:
        """The instance, over the ``given`` datum if there is one."""
        if given is None and self.occurrence == "custom":
            raise InputError("it has an occurrence datum of its own; pass that as occurrence=…")
        doc = given or WORD_OCCURRENCE
        height, width = shape_of(self.matrix)
        if (height, width) != (len(self.documents), len(self.keywords)):
            raise InputError(
                f"matrix is {height} × {width}, but documents × keywords is "
                f"{len(self.documents)} × {len(self.keywords)}"
            )
        words = doc == WORD_OCCURRENCE
        rows, columns = (Texts(height), Keywords(width)) if words else (Dim(height), Dim(width))
        D = Vec(rows, _read_items(doc.Document, self.documents, "documents"))
        K = KeywordList(columns, _read_items(doc.Keyword, self.keywords, "keywords"))
        E = values.matrix(self.matrix, "matrix", rows, columns)
        return (TextEmbedding if words else BowEmbedding)(doc, D, K, E)


def spell_instance(instance: BowEmbedding[Any, Any, Any, Any, Any]) -> dict[str, object]:
    """JSON data for an instance."""
    return {
        "occurrence": "words" if instance.doc == WORD_OCCURRENCE else "custom",
        "documents": _spell_items(instance.doc.Document, instance.D.to_list(), "documents"),
        "keywords": _spell_items(instance.doc.Keyword, instance.K.to_list(), "keywords"),
        "matrix": spell_matrix(instance.E),
    }


def _read_items(kind: Any, data: object, name: str) -> list[Any]:
    try:
        return validate(list[kind], data, name)
    except PydanticUserError:
        raise InputError(f"{name} of type {kind!r} cannot be read from JSON") from None


def _spell_items(kind: Any, items: list[Any], name: str) -> object:
    if kind is str and set(map(type, items)) == {str}:
        return items
    try:
        data = TypeAdapter(list[kind]).dump_python(items, mode="json", warnings=False)
        if _read_items(kind, parse_json(json_text(data), name), name) == items:
            return data
    except (PydanticUserError, ValueError):
        pass
    raise ArgumentError(
        f"these {name}, of type {kind!r}, would not read back from JSON as they are"
    )
