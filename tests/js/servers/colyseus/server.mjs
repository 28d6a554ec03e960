// The score is in the room's state. It writes its results as it is shut down.
import { writeFileSync } from "node:fs";
import { Room, Server } from "@colyseus/core";
import { schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const State = schema({ score: "number" });
const results = { score: 0 };

class Arena extends Room {
  onCreate() {
    this.state = new State({ score: 0 });
    this.onMessage("echo", (client) => client.send("echo"));
    this.onMessage("report", (_, least) => {
      Object.assign(results, { least_trip_ms: least, score: ++this.state.score });
    });
  }
}

const server = new Server({ transport: new WebSocketTransport() });
server.define("arena", Arena);
server.onShutdown(() => writeFileSync(process.argv[2], JSON.stringify(results)));
await server.listen(Number(process.env.PORT), "localhost");
