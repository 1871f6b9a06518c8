"""Instances in JSON: documents, keywords and their matrix. ValidBOW is checked on the way in."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Annotated, Any, Literal

from pydantic import Field, PydanticUserError, TypeAdapter

from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, ContractError, InputError
from bowsim.core.matrices import Mat
from bowsim.core.structures import trusted
from bowsim.core.vectors import Vec
from bowsim.fast.contracts import valid_bow
from bowsim.fast.texts import TextEmbedding
from bowsim.files.exact_json import Schema, json_text, parse_json, validate
from bowsim.files.matrices import AnyMatrix, shape_of, spell_matrix
from bowsim.similarity.embedding import BowEmbedding
from bowsim.similarity.occurrence import KeywordList, Occurrence
from bowsim.similarity.texts import WORD_OCCURRENCE, WORD_OCCURRENCE_0_1, Keywords, Texts
from bowsim.similarity.words import occurs_0_1, words_0_1

_WORD_RULES = (WORD_OCCURRENCE, WORD_OCCURRENCE_0_1)


class InstanceSchema(Schema):
    """A predicate is code, so a file says only whether it is the library's or the user's own."""

    occurrence: Literal["words", "custom"] = "words"
    documents: Annotated[list[Any], Field(min_length=1)]
    keywords: Annotated[list[Any], Field(min_length=1)]
    matrix: AnyMatrix

    def build(
        self, matrix: Callable[..., Mat[Any, Any, Any]], given: Occurrence[Any, Any] | None
    ) -> BowEmbedding[Any, Any, Any, Any, Any]:
        """The instance, over the ``given`` datum if there is one. ``matrix`` builds its E."""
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
        E = matrix(self.matrix, "matrix", rows, columns)
        if not words:
            return BowEmbedding(doc, D, K, E)
        try:
            return TextEmbedding(doc, D, K, E)
        except ContractError:
            if not _valid_in_0_1(D, K, E):
                raise
        return trusted(BowEmbedding, doc=WORD_OCCURRENCE_0_1, D=D, K=K, E=E)


def _valid_in_0_1(D: Vec[Any, str], K: Vec[Any, str], E: Mat[Any, Any, Any]) -> bool:
    """ValidBOW by the words of bowsim 0.1, checked sparsely by spelling each word in ASCII."""
    symbols = {keyword for keyword in K if not words_0_1(keyword)}

    def spelled(text: str, its_symbols: Iterable[str]) -> str:
        found = chain(words_0_1(text), (f" {symbol}" for symbol in its_symbols))
        return " ".join(word.encode(errors="surrogatepass").hex() for word in found)

    documents = [spelled(text, filter(partial(occurs_0_1, text), symbols)) for text in D]
    keywords = [spelled(keyword, symbols & {keyword}) for keyword in K]
    return valid_bow(WORD_OCCURRENCE, Vec(E.rows, documents), Vec(E.columns, keywords), E)


def spell_instance(instance: BowEmbedding[Any, Any, Any, Any, Any]) -> dict[str, object]:
    """JSON data for an instance."""
    return {
        "occurrence": "words" if instance.doc in _WORD_RULES else "custom",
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
