"""`Router.best_sites`: which candidates serve the most people, or serve them soonest."""
