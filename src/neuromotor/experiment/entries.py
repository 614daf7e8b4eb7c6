"""An experiment file's entries while they are resolved."""

from pathlib import Path

from neuromotor.core import files
from neuromotor.core.document import Document
from neuromotor.experiment import schema


class Entries:
    """A checked file, with what resolving it has found so far.

    Attributes:
        values: The effective values: every default filled in, and every path absolute.
        sources: The other files that it names.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.settings = document.validate(schema.Settings, schema.FORMAT)
        self.values = self.settings.model_dump(mode="json", by_alias=True)
        self.sources: list[Path] = []

    def base(self, *key: str) -> Path:
        """Return the folder that a path is relative to: the file's, or for an option, this one."""
        return Path() if self.document.is_overridden(key) else self.document.path.parent

    def locate(self, kind: str) -> Path:
        """Return the file of the 'robot' or the 'world'."""
        path = files.find(kind, self.values[kind], self.base(kind))
        if self.values[kind] not in files.bundled(kind):
            self.values[kind] = str(path)
        self.sources.append(path)
        return path
