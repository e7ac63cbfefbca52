"""A template of `crowd/templates/market/` as a response."""

from fastapi.responses import HTMLResponse

from crowd.render_templates import render


def page(template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(render(f"market/{template}.html", **values), status)
