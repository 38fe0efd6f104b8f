"""The service's side of the inspector's page. These routes change with the page, and are no part of the API."""
