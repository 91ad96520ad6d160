// Takes a count, a log and a browser's command line. Answers that screenshot with the one before, and logs it.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { Socket } from "node:net";

const [at, log, program, ...args] = process.argv.slice(2);
const browser = spawn(program, args, { stdio: ["ignore", "inherit", "inherit", 3, "pipe"] });
const output = new Socket({ fd: 4, readable: false });
let [rest, count, before] = ["", 0];
browser.stdio[4].setEncoding("utf8").on("data", (text) => {
  const messages = (rest + text).split("\0");
  rest = messages.pop();
  for (const message of messages.map((one) => JSON.parse(one))) {
    const shot = message.result?.data;
    if (shot && ++count === Number(at)) {
      message.result.data = before;
      appendFileSync(log, "stale\n");
    }
    before = shot ?? before;
    output.write(`${JSON.stringify(message)}\0`);
  }
});
browser.on("exit", () => process.exit());
