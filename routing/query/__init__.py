"""Trip ends, and the searches between them: routes, pairs, rows and trees."""
