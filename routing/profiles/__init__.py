"""The rules of each way of travelling: what car, truck, bike and foot make of OSM's tags."""
