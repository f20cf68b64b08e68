// How soon a restored cluster serves, and how much memory a large database takes on each side.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { generateIdentity, identityToRecipient } from 'age-encryption'
import { ensureLab, inLab, inventory, kubectl, on, spoilLab, tryOn } from '../lab/lab.ts'
import { atMost, measure, megabytesOf, PRODUCT, scratch, type Row } from './measure.ts'

const ROUNDS = 3
/** It ends once the API server has what only the backup holds. */
const AWAIT_MARKER = `until kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout=1s get configmap marker &&
  curl -fsk https://127.0.0.1:6443/readyz; do sleep 0.5; done >/dev/null 2>&1`
const AGENT_PEAK = "for pid in $(pgrep -f '[/]agent/.*[.]cjs'); do grep -s VmHWM /proc/$pid/status; done; true"

const run = (...args: string[]) =>
  measure([...inLab, process.execPath, PRODUCT, 'run', ...args, '-i', inventory, '--yes'])

export async function restore(): Promise<Row[]> {
  await ensureLab('single', { fresh: true })
  await kubectl('create', 'configmap', 'marker')
  await run('backup-etcd')
  const times: { serving: number; whole: number }[] = []
  for (let round = 0; round < ROUNDS; round++) {
    await kubectl('delete', 'configmap', 'marker')
    const started = performance.now()
    const serving = on('cp1', AWAIT_MARKER).then(() => (performance.now() - started) / 1000)
    times.push({ whole: (await run('restore-etcd', '-e', 'backup=last')).seconds, serving: await serving })
  }
  const { serving, whole } = times.sort((a, b) => a.serving - b.serving)[ROUNDS >> 1]
  return [
    atMost('from restore-etcd to a serving API', serving, 45, 's'),
    { what: 'the whole command', measured: `${whole.toFixed(1)} s` },
  ]
}

export async function large(): Promise<Row[]> {
  await ensureLab('single')
  spoilLab()
  // The first run on a host uploads the runtime, which takes memory of its own.
  await run('backup-etcd')
  const size = await on('cp1', 'python3 -', { input: readFileSync(new URL('fill-etcd.py', import.meta.url), 'utf8') })
  const [key, identity] = [await generateIdentity(), join(scratch, 'identity')]
  writeFileSync(identity, key)
  const restoreLast = ['restore-etcd', '-e', 'backup=last', '-e', `backup_identity=${identity}`]
  return [
    { what: 'the database', measured: size },
    ...(await peaks('backup-etcd', ['backup-etcd'])),
    ...(await peaks('restore-etcd', restoreLast)),
    ...(await peaks('backup-etcd, encrypted', [
      'backup-etcd',
      '-e',
      `backup_recipient=${await identityToRecipient(key)}`,
    ])),
    ...(await peaks('restore-etcd, encrypted', restoreLast)),
  ]
}

/** The agent's peak is the kernel's, as it was last read while the agent ran. */
async function peaks(what: string, args: string[]): Promise<Row[]> {
  const ended = run(...args)
  const hasEnded = () => Promise.race([ended.then(Boolean), sleep(500, false)])
  let agent = 0
  while (!(await hasEnded()))
    agent = Math.max(agent, ...((await tryOn('cp1', AGENT_PEAK)).stdout.match(/\d+/g) ?? []).map(Number))
  if (agent === 0) throw new Error('The agent was never seen.')
  const { seconds, megabytes } = await ended
  return [
    atMost(`${what}, in ${seconds.toFixed(0)} s: the controller`, megabytes, 200, 'MB'),
    atMost(`${what}: the agent`, megabytesOf(agent), 200, 'MB'),
  ]
}
