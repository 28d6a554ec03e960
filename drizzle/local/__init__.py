"""What a slow computer does to a player, one pure file for each impairment.

`drizzle/clients/web/local` has the same files for the browser, and a test holds the two to the same
numbers.
"""

from drizzle.local.settings import LOCAL_IMPAIRMENTS, USUAL_SCREEN_HZ, LocalImpairments, LocalLevels
