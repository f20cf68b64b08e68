// Strikes a real run at a chosen point of an agent's journal. The product has no hook for this: a wrapper, given as
// nodemend_runtime, starts the agent with fixtures/preload.cjs. All that is needed of a host is a shell and a Node.
import { readFileSync, writeFileSync } from 'node:fs'
import { shellQuote } from '#lib/data.ts'

export const FAULTS = ['kill the controller', 'kill the agent', 'kill both', 'cut the connection'] as const

export interface FaultHost {
  /** The agent's state folder. The harness keeps its files in a folder beside it. */
  stateDir: string
  /** Runs a script on the host as the agent's user, by a way that a cut does not affect, and gives its output. */
  sh: (script: string) => Promise<string>
  /** Drops the SSH connection of the agent with this process id, and leaves the process. */
  cut: (pid: number) => unknown
}

const PRELOAD = readFileSync(new URL('fixtures/preload.cjs', import.meta.url), 'utf8')

/** Writes the file that nodemend_runtime names. `node` is a Node on the host; `agent` a bundle to run instead. */
export function writeRuntime(path: string, { node, agent }: { node: string; agent?: string }): void {
  const script = `#!/bin/sh
[ "$1" = --version ] && exec ${shellQuote(node)} --version
agent=${agent ? shellQuote(agent) : '$1'}; shift
exec ${shellQuote(node)} --require "$2-faults/preload.cjs" "$agent" "$@"
`
  writeFileSync(path, script, { mode: 0o755 })
}

/** Before each run. Without `point` nothing strikes, and `pointsPassed` then tells where something could. */
export async function arm(host: FaultHost, point?: number): Promise<void> {
  await host.sh(`mkdir -p ${folderOf(host)} && cd ${folderOf(host)} && rm -f chosen reached struck && : > points &&
    mkfifo reached struck && printf %s ${shellQuote(PRELOAD)} > preload.cjs &&
    ${point === undefined ? 'true' : `echo ${point} > chosen`}`)
}

export async function pointsPassed(host: FaultHost): Promise<string[]> {
  return (await host.sh(`cat ${folderOf(host)}/points`)).split('\n').slice(0, -1)
}

/** Waits for the armed point and strikes there. False if the run, from `startNodemend`, ended without reaching it. */
export async function strike(host: FaultHost, fault: (typeof FAULTS)[number], run): Promise<boolean> {
  const folder = folderOf(host)
  const reached = host.sh(`cat ${folder}/reached`)
  const pid = Number(await Promise.race([reached, run.ended.then(() => undefined)]))
  if (!pid) {
    // An agent may outlive its run, and get to the point just now.
    const reader = { waits: true }
    void reached.then(() => (reader.waits = false))
    while (reader.waits) await host.sh(`rm -f ${folder}/chosen; : 1<> ${folder}/reached`)
    if (await reached) await host.sh(`: > ${folder}/struck`)
    return false
  }
  if (fault === 'cut the connection') await host.cut(pid)
  if (fault === 'kill the controller' || fault === 'kill both') {
    run.child.kill('SIGKILL')
    await run.ended
  }
  const killsAgent = fault === 'kill the agent' || fault === 'kill both'
  // A reboot may have ended it meanwhile.
  await host.sh(killsAgent ? `kill -KILL ${pid} || [ ! -e /proc/${pid} ]` : `: > ${folder}/struck`)
  return true
}

function folderOf({ stateDir }: FaultHost): string {
  return shellQuote(`${stateDir}-faults`)
}
