"""Serving the JavaScript client, for a web game that carries no copy of its own."""

from importlib import resources

from fastapi import APIRouter, Response

router = APIRouter()

_HEADERS = {"Access-Control-Allow-Origin": "*", "Cache-Control": "max-age=3600"}


@router.get("/v1/drillkit.js")
def client_module() -> Response:
    module = resources.files("drillkit.clients") / "javascript" / "drillkit.js"
    return Response(module.read_bytes(), headers=_HEADERS, media_type="text/javascript")
