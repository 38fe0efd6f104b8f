"""The service's side of the inspector's page. These routes change with the page, and are no part of the API."""

from fastapi import APIRouter, Depends

from wallscan.api.keys import require_key
from wallscan.api.page import routes
from wallscan.api.page.files import file_routes

router = APIRouter(include_in_schema=False)
router.include_router(file_routes(survey=False))
router.include_router(routes.router, dependencies=[Depends(require_key)])
