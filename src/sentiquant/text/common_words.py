"""Everyday English words that are also names or tickers, or could be listed as one."""

_WORDS = """
a about after again all also am an and any are as at back be been best big both but buy by call can
car care cash cost could cut day deal did do does down each eat else ever fast few find first for
free from fun gain get go good got had has have he help her here high him his hold home hope how i
if in into is it its job just key know last life like live long look loss love low main make man
many may me more most move much must my net new news next no nor not now of off oil old on once one
only open or other our out over own pay peak plan play plus post price pro rate real rise run safe
save say see sell share she ship shop so some soon stay step such sun take team tech than that the
their them then there these they this time to too top true turn two up us use very want was way we
well were what when who why will win wish with work would year yes yet you your
ace ball block boost boots box cake cat chase coach compass delta discover dish express fox gap gold
match monster nice orange progressive root shell sky slack snap spirit sprint square subway target
three tide total united visa zoom
"""
COMMON_WORDS = frozenset(_WORDS.split())
