"""Many trips at once, on all cores or on a Dask cluster."""
