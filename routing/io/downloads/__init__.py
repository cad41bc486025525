"""All that uses the network: extracts, places and online geocoding. Each runs only on request.

Start at the function for the option that you follow:

- `--region` is `geofabrik.region_file`, which finds the region's name with regions.py.
- `--place` is `overpass.place_file`, which asks for the data with overpass_query.py.
- `--geocoder nominatim` is `nominatim.geocode`. Like `--place`, it searches by nominatim_search.py.

All three make their requests through web_service.py, which retries and words the errors. They
keep what they fetch through store.py, so that it is fetched only once.
"""
