"""Everything that uses the network: extracts, places and online geocoding, all by request only."""
