// Strikes a run on the lab again and again, at seeded points of the agents' journals.
import { join } from 'node:path'
import { sha256 } from '#lib/data.ts'
import { arm, FAULTS, pointsPassed, strike, writeRuntime } from '../faults/inject.ts'
import { copyProgram, scratch, startNodemend, tryOn, until } from '../lab/lab.ts'

export const STATE = '/var/lib/nodemend'
const SSH_FAILED = 255
const { SEED: seed = '1' } = process.env

interface Strikes {
  hosts: string[]
  /** The most for the run. */
  strikes: number
  /** How much further on each round's points lie. */
  stride?: number
  /** Only the faults that end the run, so that there is a further round. */
  fatal?: boolean
  afterStrike?: () => Promise<unknown>
}

/** Gives the flags that make a run's agents stop at the armed points. */
export async function faultyRuntime(hosts: string[]): Promise<string[]> {
  const runtime = join(scratch, 'runtime')
  writeRuntime(runtime, { node: '/opt/node' })
  const lacks = async (host) => (await tryOn(host, 'test -x /opt/node')).status !== 0
  await Promise.all(hosts.map(async (host) => (await lacks(host)) && copyProgram(host, process.execPath, '/opt/node')))
  await Promise.all(hosts.map((host) => arm(faultHost(host))))
  return ['-e', `nodemend_runtime=${runtime}`]
}

/** `anew` is the command line of a run with --json. After each strike the operator resumes or runs again, until it has ended well. */
export async function strikeUntilDone(t, anew: string[], { hosts, strikes, stride = 4, fatal, afterStrike }: Strikes) {
  const dice = (purpose, sides) => parseInt(sha256(`${seed} ${anew[1]} ${purpose}`).slice(0, 8), 16) % sides
  const faults = FAULTS.filter((fault) => !fatal || ['kill the controller', 'kill both'].includes(fault))
  let [command, struck] = [anew, 0]
  for (let round = 0; ; round++) {
    const fault = faults[(dice('fault', 4) + round) % faults.length]
    // Further and further on, since a new run has the temporary changes to undo and to make again.
    const point = (host) => (round < strikes ? dice(`${round} ${host}`, 12) + stride * round : undefined)
    await Promise.all(hosts.map((host) => arm(faultHost(host), point(host))))
    const run = startNodemend(command)
    const hit = await Promise.all(hosts.map((host) => strike(faultHost(host), fault, run)))
    const { status, events, stderr } = await run.ended
    for (const host of hosts.filter((_, index) => hit[index])) {
      t.comment(`${command[0]}: ${fault} on ${host}, ${(await pointsPassed(faultHost(host)))[point(host)]}`)
      struck++
    }
    if (status === 0) break

    const errors = events.filter(({ error }) => error)
    const inDoubt = errors.some(({ error }) => error.code === 'in-doubt')
    if (!inDoubt && (errors.length > 0 || !hit.includes(true)))
      throw new Error(`it does not converge: ${JSON.stringify(errors, null, 1)}${stderr}`)
    await afterStrike?.()
    await hastenLock(hosts)
    command = inDoubt || dice(`sequel ${round}`, 2) ? anew : ['resume', 'last', '--yes', '--json']
  }
  t.ok(struck > 0, `it converges after ${struck} strikes`)
  await Promise.all(hosts.map((host) => arm(faultHost(host))))
}

export async function onEach(hosts: string[], script: string): Promise<string[]> {
  const outputs = await Promise.all(hosts.map((host) => faultHost(host).sh(script)))
  return outputs.flatMap((output, index) => (output.trim() ? `${hosts[index]}: ${output}` : []))
}

/** A dead controller's lock runs out by itself. This shortens the wait. */
async function hastenLock(hosts: string[]) {
  await onEach(hosts, `rm -f ${STATE}/cluster-lock/holder.json`)
  const patch = `'[{"op":"replace","path":"/spec/leaseDurationSeconds","value":1}]'`
  await tryOn(
    'cp1',
    `kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout=2s -n kube-system patch lease nodemend-disruption --type=json -p ${patch}`,
  )
}

export function faultHost(host: string) {
  // The host may be rebooting.
  const sh = async (script) => {
    const { status, stdout, stderr } = await until(
      () => tryOn(host, script).then((ended) => ended.status !== SSH_FAILED && ended),
      900,
    )
    if (status !== 0) throw new Error(`${script} failed on ${host}: ${stderr}`)
    return stdout && `${stdout}\n`
  }
  const cut = (pid) =>
    sh(
      `p=${pid}; until [ "$(cat /proc/$p/comm)" = sshd ] || [ $p = 1 ]; do p=$(ps -o ppid= -p $p | xargs); done; [ $p = 1 ] || kill -KILL $p`,
    )
  return { stateDir: STATE, sh, cut }
}
