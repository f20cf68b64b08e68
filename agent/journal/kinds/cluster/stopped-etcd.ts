import { shellQuote } from '../../../../protocol/data.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import type { LocalEtcd } from '../../../cluster/local-etcd.ts'
import { containersOf } from '../../../cluster/running-pods.ts'
import type { StaticPod } from '../../../cluster/static-pods.ts'
import type { Machine } from '../../../host/host.ts'
import { showUnit } from '../../../host/systemd.ts'
import { removeContainer, stopContainer } from './containers.ts'
import { run } from './run.ts'

const STOP_SECONDS = 10
const GUARD = `nodemend-etcd-copy-${process.pid}`

export function whileStopped(machine: Machine, etcd: LocalEtcd, work: () => Promise<void>): Promise<void> {
  return etcd.runs === 'unit'
    ? withoutUnit(machine, `${etcd.service}.service`, work)
    : withoutPod(machine, etcd.pod, work)
}

/** It is started without waiting, since it reports that it is ready only once it has a quorum. */
async function withoutUnit(machine: Machine, unit: string, work: () => Promise<void>): Promise<void> {
  const { ActiveState } = await showUnit(machine, unit)
  if (ActiveState === 'inactive' || ActiveState === 'failed') return work()
  const start = ['systemctl', 'start', '--no-block', unit]
  await guard(machine, start)
  try {
    await run(machine, 'systemctl', 'stop', unit)
    await work()
    if ((await showUnit(machine, unit)).MainPID !== '0') throw startedMeanwhile()
  } finally {
    await run(machine, ...start)
    await run(machine, 'systemctl', 'stop', GUARD)
  }
}

/**
 * kubelet would start the member at once, so it is paused. It is not stopped, since a kubelet that starts while the API
 * hangs takes minutes to start any pod.
 */
async function withoutPod(machine: Machine, pod: StaticPod, work: () => Promise<void>): Promise<void> {
  const kubelet = Number((await showUnit(machine, 'kubelet.service')).MainPID)
  if (kubelet) {
    await guard(machine, ['kill', '-CONT', String(kubelet)])
    process.kill(kubelet, 'SIGSTOP')
  }
  try {
    const before = await containersOf(machine, pod)
    for (const { id } of before) await stopContainer(machine, id, STOP_SECONDS)
    await work()
    const after = await containersOf(machine, pod)
    if (after.some(({ id, state }) => state === 'running' || !before.some((old) => old.id === id)))
      throw startedMeanwhile()
    // kubelet backs off from a container whose end it can see.
    for (const { id } of after) await removeContainer(machine, id)
  } finally {
    if (kubelet) {
      process.kill(kubelet, 'SIGCONT')
      await run(machine, 'systemctl', 'stop', GUARD)
    }
  }
}

/** A unit of systemd's runs the command if the agent dies. */
function guard(machine: Machine, argv: string[]): Promise<void> {
  const script = `while kill -0 ${process.pid}; do sleep 1; done; ${argv.map(shellQuote).join(' ')}`
  return run(machine, 'systemd-run', `--unit=${GUARD}`, '/bin/sh', '-c', script)
}

function startedMeanwhile(): NodemendError {
  return new NodemendError('conflict', 'etcd was started while its data was being copied', { hint: 'Run again.' })
}
