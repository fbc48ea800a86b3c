// Serves on a free port, prints the text with that port for PORT, and throws once the file "crash" exists.
const server = require("node:http").createServer((_, response) => response.end());
server.listen(0, "127.0.0.1", () => console.log(process.argv[2].replace("PORT", server.address().port)));
setInterval(() => {
  if (require("node:fs").existsSync("crash")) throw new Error("crashed");
}, 100);
