// A Slurm cluster of this user's own, with two nodes on loopback.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { processesOf, until, writeFiles } from "./place.mjs";

export const NODES = ["n1", "n2"];

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function kill(pid, signal = "SIGKILL") {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/** The processes of a node's tasks. */
const tasksOn = (node, conf) =>
  readdirSync("/proc")
    .filter((pid) => {
      try {
        const variables = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
        return variables.includes(`SLURMD_NODENAME=${node}`) && variables.includes(`SLURM_CONF=${conf}`);
      } catch {
        return false;
      }
    })
    .map(Number);

/** Starts it, and points the place at it. `ask(program, ...words)` gives what one of Slurm's commands prints. */
export async function startSlurm(place) {
  const top = join(place.root, "slurm");
  const [conf, socket, key] = ["slurm.conf", "munge.socket", "munge.key"].map((name) => join(top, name));
  const [{ username }, [controller, ...ports]] = [userInfo(), await freePorts(3)];
  const lines = `ClusterName=test SlurmctldHost=${hostname().split(".")[0]}(127.0.0.1) SlurmctldPort=${controller}
    SlurmUser=${username} SlurmdUser=${username} AuthType=auth/munge AuthInfo=socket=${socket} CredType=cred/munge
    CommunicationParameters=NoInAddrAny,NoCtldInAddrAny StateSaveLocation=${top}/state SlurmdSpoolDir=${top}/%n
    SlurmctldPidFile=${top}/controller.pid SlurmdPidFile=${top}/%n.pid SlurmctldLogFile=${top}/controller.log
    SlurmdLogFile=${top}/%n.log ProctrackType=proctrack/linuxproc TaskPlugin=task/none MpiDefault=none
    MailProg=/bin/true SelectType=select/cons_tres SelectTypeParameters=CR_CPU SlurmdParameters=config_overrides
    SlurmdTimeout=12 SchedulerParameters=batch_sched_delay=0,sched_interval=1`.split(/\s+/);
  const nodes = NODES.map(
    (name, at) => `NodeName=${name} NodeHostname=${name} NodeAddr=127.0.0.1 Port=${ports[at]} CPUs=1`,
  );
  const partition = "PartitionName=all Nodes=ALL Default=YES";
  writeFiles(
    top,
    { "slurm.conf": [...lines, ...nodes, partition, ""].join("\n"), "munge.key": randomBytes(64) },
    { mode: 0o600 },
  );
  for (const name of ["state", ...NODES]) mkdirSync(join(top, name));
  place.env.SLURM_CONF = conf;
  const env = { ...place.env, PATH: `${place.env.PATH}:/usr/sbin` };
  const daemon = (program, ...words) => spawn(program, words, { env, stdio: "ignore" });
  const ask = (program, ...words) => execFileSync(program, words, { env, encoding: "utf8", stdio: "pipe" }).trim();
  place.defer(() => processesOf(place).forEach(({ pid }) => kill(pid)));

  const files = ["pid-file", "log-file", "seed-file"].map((name) => `--${name}=${top}/munge.${name}`);
  daemon("munged", "--foreground", "--force", `--socket=${socket}`, `--key-file=${key}`, ...files);
  await until("munged listens", () => existsSync(socket));
  daemon("slurmctld", "-D");
  const daemons = Object.fromEntries(NODES.map((node) => [node, daemon("slurmd", "-D", "-N", node)]));
  await until("both nodes are idle", () => ask("sinfo", "--noheader", "--format=%D %T") === "2 idle", 40_000);
  return {
    ask,
    tasksOn: (node) => tasksOn(node, conf),
    /** As a loss of power would: nothing on it can tell anyone. */
    killNode(node) {
      const tasks = tasksOn(node, conf);
      const parentOf = (pid) => Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ")[1]);
      const steps = tasks.map(parentOf).filter((pid) => readFileSync(`/proc/${pid}/comm`, "utf8") === "slurmstepd\n");
      for (const pid of [daemons[node].pid, ...steps, ...tasks]) kill(pid);
    },
  };
}
