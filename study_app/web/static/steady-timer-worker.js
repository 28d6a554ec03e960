// The worker of steady-timer.js.

onmessage = ({ data }) => setTimeout(() => postMessage(data.id), data.ms);
