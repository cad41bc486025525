"""What queries answer with: routes, matrices, isochrones, directions, frames and GIS files."""
