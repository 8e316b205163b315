// A stand-in for your own scoring service. It runs inside promptfoo, and ends with it.
const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");

const PORT = 18765; // as in judgepack.yaml
const HOUSE_STYLE = {
  "thanks or apologises": /thank|sorry|谢谢|感谢|抱歉/i,
  "says when": /\d+ ?(hours?|days?|小时|天)/i,
};

function score({ output }) {
  const rules = Object.keys(HOUSE_STYLE);
  const missed = rules.filter((rule) => !HOUSE_STYLE[rule].test(output));
  const reason = missed.length ? `It never ${missed.join(", and never ")}.` : "In the house style.";
  return { score: 1 - missed.length / rules.length, reason };
}

const server = createServer(async (request, response) => {
  const reply = await json(request).then(score).catch((error) => ({ error: error.message }));
  response.writeHead(reply.error ? 400 : 200, { "Content-Type": "application/json" });
  response.end(JSON.stringify(reply));
});

exports.beforeAll = async (context) => {
  if (!server.listening) {
    await new Promise((ready, fail) => server.on("error", fail).listen(PORT, "127.0.0.1", ready));
    server.unref();
  }
  return context;
};
