"""What all queries share: the network, its weights, the planner, scratch memory and threads."""
