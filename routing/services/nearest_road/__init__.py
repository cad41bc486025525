"""`Router.nearest`: where locations meet the road."""
