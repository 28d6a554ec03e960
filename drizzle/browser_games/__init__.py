"""Games that run in the player's browser: their files, how those are served, and their logs."""

from drizzle.browser_games.about import (
    TASKS,
    is_browser_game,
    is_page,
    locate,
    own_game,
    task_of,
)
from drizzle.browser_games.about.task import BrowserAbout, MatchPaths, Metric, TaskServer
from drizzle.browser_games.files import GameFiles, Store, hash_of, scan, stamp, tidy
from drizzle.browser_games.inspection import FileProblem, mentions, paths_from_root, problems
from drizzle.browser_games.joining import SERVER_RESULT_FILE, SYMPTOMS, joined, needs_no_log
from drizzle.browser_games.links.addresses import Addresses
from drizzle.browser_games.links.fetching import Fetched, fetch_copies
from drizzle.browser_games.log import (
    MOST_PACKED_BYTES,
    NOT_PLAYED,
    PLAY_LOG_FILE,
    LoggedInput,
    PlayLog,
)
from drizzle.browser_games.measuring import result_of
from drizzle.browser_games.server_events import (
    ServerEvent,
    store_server_events,
    stored_server_events,
)
from drizzle.browser_games.server_files import scan_with_server
from drizzle.browser_games.serving import file_response, shim_response
from drizzle.browser_games.shim import WEB_FILES
from drizzle.browser_games.spec import JOINING_ROUND_TRIPS, MOST_PLAYERS, BrowserSpec, Served
