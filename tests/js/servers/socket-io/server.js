// It serves its own pages, listens on all addresses, and exits when the player has reported.
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import express from "express";
import { Server } from "socket.io";

const [results, transport] = process.argv.slice(2);
const http = createServer(express().use(express.static("public")));
const io = new Server(http, { allowUpgrades: transport === "websocket" });

io.on("connection", (socket) => {
  const first = socket.conn.transport.name;
  socket.on("echo", (reply) => reply());
  socket.on("report", (least) => {
    const transports = `${first} ${socket.conn.transport.name}`;
    writeFileSync(results, JSON.stringify({ least_trip_ms: least, transports }));
    process.exit(0);
  });
});
http.listen(process.env.PORT, () => console.log("Ready for a player."));
