/* global Colyseus, drizzle */
const room = await new Colyseus.Client("ws://localhost:2567").joinOrCreate("arena");
window.transport = () => "websocket";

let onEcho;
room.onMessage("echo", () => onEcho());
room.onStateChange(({ score }) => score && drizzle.end("scored"));

addEventListener("keydown", async () => {
  const trips = [];
  while (trips.length < 8) {
    const sent = performance.now();
    await new Promise((resolve) => {
      onEcho = resolve;
      room.send("echo");
    });
    trips.push(performance.now() - sent);
  }
  room.send("report", Math.min(...trips));
});
