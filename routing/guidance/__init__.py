"""From the edges of a route to what a traveller is told, in stages that each have a module.

`passages` describes each edge travelled, and `sidepaths` names pavements. `junctions` finds what
there is to do at each junction, and `squares` and `manoeuvres` join what the traveller does as one.
`signs` and `lanes` add what can be seen from the road, and `results.steps` puts it all into words.
"""
