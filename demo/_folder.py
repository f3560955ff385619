"""Serving a folder's files."""

import mimetypes
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

# Windows takes these from its registry, where they are often wrong, and browsers insist on them.
for _suffix, _kind in {
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".wasm": "application/wasm",
}.items():
    mimetypes.add_type(_kind, _suffix)


class Files(StaticFiles):
    """Serves what is on disk now, less hidden files and whatever lies in `private`."""

    def __init__(self, folder: Path, *, private: Path | None = None) -> None:
        super().__init__(directory=folder, html=True, follow_symlink=True)
        self._folder, self._private = folder, private and private.resolve()

    async def get_response(self, path: str, scope: Scope) -> Response:
        hidden = "\0" in path or any(part.startswith(".") for part in Path(path).parts)
        if hidden or (self._private and self._private in (self._folder / path).resolve().parents):
            raise HTTPException(404)
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response
