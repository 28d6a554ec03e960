// Times the gateway's echo: the round trip that this browser has before any is added.

const [ECHOES, APART_MS, TIMEOUT_MS] = [15, 20, 10000];

// Resolves to the median in milliseconds, or to null if the echo cannot be reached.
export function ownRoundTrip(url) {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  const [sent, samples] = [[], []];
  return new Promise((resolve) => {
    const giveUp = setTimeout(() => finish(null), TIMEOUT_MS);
    let sender;

    function finish(result) {
      clearTimeout(giveUp);
      clearInterval(sender);
      socket.close();
      resolve(result);
    }

    socket.onopen = () => {
      sender = setInterval(() => {
        if (sent.push(performance.now()) === ECHOES) clearInterval(sender);
        socket.send(new Uint8Array(1));
      }, APART_MS);
    };
    socket.onmessage = () => {
      if (samples.push(performance.now() - sent[samples.length]) < ECHOES) return;
      finish(Math.round(samples.sort((a, b) => a - b)[ECHOES >> 1] * 10) / 10);
    };
    socket.onclose = () => finish(null);
  });
}
