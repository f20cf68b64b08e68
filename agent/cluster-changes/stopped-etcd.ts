import { shellQuote } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { LocalEtcd } from '../kubeadm/local-etcd.ts'
import { listContainers } from '../kubeadm/running-pods.ts'
import type { StaticPod } from '../kubeadm/static-pods.ts'
import { showUnit } from '../os/systemd.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { removeContainer, stopContainer } from './containers.ts'
import { run } from './run.ts'

const STOP_SECONDS = 10
const GUARD = `nodemend-etcd-copy-${process.pid}`

export function whileStopped(host: WritableHost, etcd: LocalEtcd, work: () => Promise<void>): Promise<void> {
  return etcd.runs === 'unit' ? withoutUnit(host, `${etcd.service}.service`, work) : withoutPod(host, etcd.pod, work)
}

/** It is started without waiting, since it reports that it is ready only once it has a quorum. */
async function withoutUnit(host: WritableHost, unit: string, work: () => Promise<void>): Promise<void> {
  const { ActiveState } = await showUnit(host, unit)
  if (ActiveState === 'inactive' || ActiveState === 'failed') return work()
  const start = ['systemctl', 'start', '--no-block', unit]
  await guard(host, start)
  try {
    await run(host, 'systemctl', 'stop', unit)
    await work()
    if ((await showUnit(host, unit)).MainPID !== '0') throw startedMeanwhile()
  } finally {
    await run(host, ...start)
    await run(host, 'systemctl', 'stop', GUARD)
  }
}

/**
 * kubelet would start the member at once, so it is paused. It is not stopped, since a kubelet that starts while the API
 * hangs takes minutes to start any pod.
 */
async function withoutPod(host: WritableHost, pod: StaticPod, work: () => Promise<void>): Promise<void> {
  const kubelet = Number((await showUnit(host, 'kubelet.service')).MainPID)
  if (kubelet) {
    await guard(host, ['kill', '-CONT', String(kubelet)])
    process.kill(kubelet, 'SIGSTOP')
  }
  try {
    const before = await listContainers(host, pod)
    for (const { id } of before) await stopContainer(host, id, STOP_SECONDS)
    await work()
    const after = await listContainers(host, pod)
    if (after.some(({ id, state }) => state === 'running' || !before.some((old) => old.id === id)))
      throw startedMeanwhile()
    // kubelet backs off from a container whose end it can see.
    for (const { id } of after) await removeContainer(host, id)
  } finally {
    if (kubelet) {
      process.kill(kubelet, 'SIGCONT')
      await run(host, 'systemctl', 'stop', GUARD)
    }
  }
}

/** A unit of systemd's runs the command if the agent dies. */
function guard(host: WritableHost, argv: string[]): Promise<void> {
  const script = `while kill -0 ${process.pid}; do sleep 1; done; ${argv.map(shellQuote).join(' ')}`
  return run(host, 'systemd-run', `--unit=${GUARD}`, '/bin/sh', '-c', script)
}

function startedMeanwhile(): NodemendError {
  return new NodemendError('conflict', 'etcd was started while its data was being copied', { hint: 'Run again.' })
}
