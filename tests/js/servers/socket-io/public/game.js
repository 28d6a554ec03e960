/* global io */
const socket = io();
window.transport = () => socket.connected && socket.io.engine.transport.name;

addEventListener("keydown", async () => {
  const trips = [];
  while (trips.length < 8) {
    const sent = performance.now();
    await socket.emitWithAck("echo");
    trips.push(performance.now() - sent);
  }
  socket.emit("report", Math.min(...trips));
});
