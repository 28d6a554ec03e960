// The first script in each of a game's workers. It passes what it notices to the shim in the page.

import { leadAddresses } from "../addresses.js";
import { watchFaults } from "./faults.js";
import { refusePeers } from "./peers.js";
import { watchRequests } from "./requests.js";
import { WORKERS_CHANNEL, watchWorkers } from "./workers.js";

const channel = new BroadcastChannel(WORKERS_CHANNEL);
const tell = watchFaults((sign) => channel.postMessage(sign));
let isLoading = true;
channel.onmessage = ({ data }) => (isLoading &&= data.type !== "began");
// Only the page knows whether there is a server, and it judges these calls by that.
watchRequests({ has_server: true, settle_ms: 0 }, tell, () => isLoading);
watchWorkers(tell);
refusePeers(tell);
leadAddresses(Reflect.get(self, "drizzleNamed"), `${origin}/`); // drizzle/front/workers.py gives it.
