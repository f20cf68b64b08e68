// The file and the processes are one change, so that a rollback has ended the processes before it touches their data.
import { dirname } from 'node:path'
import { NodemendError } from '#lib/errors.ts'
import type { Change, ChangeOf } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import { mkdir, remove, write } from '../changes/files.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { move } from '../changes/move.ts'
import { awaitCondition } from '../changes/wait.ts'
import { etcdUnitSettles, findEtcdUnit } from '../kubeadm/running-etcd.ts'
import { staticPodSettles } from '../kubeadm/running-pods.ts'
import { findStaticPod, type StaticPod } from '../kubeadm/static-pods.ts'
import { findRemains, isUnitHeld, toggledPath, unitHoldPath } from '../kubeadm/stopped-pods.ts'
import { showUnit } from '../os/systemd.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { endContainers } from './pods.ts'
import { run } from './run.ts'

type HoldPod = ChangeOf<'hold-pod'>
type FileChange = ChangeOf<'move' | 'mkdir' | 'write' | 'remove'>

const STOP_SECONDS = 120
/** After the containers have ended. kubelet watches the folder, and takes about a second. */
const NOTICE_MS = 6000

/** The process that was started here. It has hardly reached the API either, so nothing waits for it. */
let restartedKubelet: string | undefined

export const holdPod: ChangeHandler<HoldPod> = {
  live: false,
  summary: ({ component, stopped }) => (stopped ? `stop ${component} and hold it stopped` : `start ${component}`),
  check: (change, host) => movesOf(change, host).forEach((each) => move.check!(each, host)),
  moves: movesOf,
  undo: {
    inverse: ({ component, stopped }, host): Change[] =>
      isHeld(host, component) === stopped ? [] : [{ kind: 'hold-pod', component, stopped: !stopped }],
  },
  tidy({ component }, host) {
    const unit = findUnit(host, component)
    if (unit) write.tidy!({ kind: 'write', path: unitHoldPath(unit.service), content: '' }, host)
  },
  observe: ({ component }, host) => ({ [`the hold on ${component}`]: isHeld(host, component) ?? null }),
  explains: ({ stopped }, state) => state === stopped,
  async apply(change, host) {
    for (const each of fileChanges(change, host)) await handlerOf(each).apply(each, host)
    if (!host.live) return
    const unit = findUnit(host, change.component)
    if (unit) await setUnit(host, `${unit.service}.service`, change.stopped)
    else if (change.stopped) await endPod(host, findStaticPod(host, change.component)!)
  },
  preview(change, overlay, host) {
    for (const each of fileChanges(change, host)) handlerOf(each).preview!(each, overlay, host)
  },
  // Not for health, since the other members that a quorum needs may be started only after this one.
  settle({ component }, host) {
    if (isHeld(host, component) !== false) return []
    const unit = findUnit(host, component)
    return [unit ? etcdUnitSettles(host, unit, false) : staticPodSettles(host, component, false)]
  },
}

function findUnit(host: Host, component: string) {
  return component === 'etcd' ? findEtcdUnit(host) : undefined
}

/** Undefined if the host has no such component. */
function isHeld(host: Host, component: string): boolean | undefined {
  const unit = findUnit(host, component)
  return unit ? isUnitHeld(host, unit.service) : findStaticPod(host, component)?.stopped
}

function fileChanges({ component, stopped }: HoldPod, host: Host): FileChange[] {
  if (isHeld(host, component) === stopped) return []
  const unit = findUnit(host, component)
  if (!unit) {
    const pod = findStaticPod(host, component)
    if (pod) return [{ kind: 'move', path: pod.path, to: toggledPath(pod) }]
    throw new NodemendError('conflict', `The manifest of ${component} is gone`, { hint: 'Put it back, and try again.' })
  }
  const path = unitHoldPath(unit.service)
  if (!stopped) return [{ kind: 'remove', path }]
  const dropIn: FileChange = { kind: 'write', path, content: `[Unit]\nConditionPathExists=!${path}\n`, mode: 0o644 }
  return host.files.stat(dirname(path)) ? [dropIn] : [{ kind: 'mkdir', path: dirname(path), mode: 0o755 }, dropIn]
}

function movesOf(change: HoldPod, host: Host): ChangeOf<'move'>[] {
  return fileChanges(change, host).filter((each) => each.kind === 'move')
}

function handlerOf({ kind }: FileChange) {
  return { move, mkdir, write, remove }[kind] as ChangeHandler
}

/** A start does not block, since the unit reports that it is ready only once it has a quorum. */
async function setUnit(host: WritableHost, unit: string, stopped: boolean): Promise<void> {
  await run(host, 'systemctl', 'daemon-reload')
  await run(host, 'systemctl', ...(stopped ? ['stop'] : ['start', '--no-block']), unit)
}

/**
 * Until kubelet has acted on the manifest's going, it would start the containers again. It shows that by stopping the
 * sandbox. One that has not reached the API since it started never does, as after a power cut, so it is restarted.
 */
async function endPod(host: WritableHost, pod: StaticPod): Promise<void> {
  let noticeBy: number | undefined
  const until = async () => {
    const { sandboxes, containers, isUp } = await findRemains(host, pod)
    // One that is listed as exited may still have a process, which only its removal brings to light.
    await endContainers(host, pod.name, containers)
    if (!isUp) return true
    const { MainPID } = await showUnit(host, 'kubelet.service')
    noticeBy ??= performance.now() + (Number(MainPID) && MainPID !== restartedKubelet ? NOTICE_MS : 0)
    if (performance.now() < noticeBy) return 'it is still there'
    if (Number(MainPID) && noticeBy > 0) await restartKubelet(host)
    noticeBy = 0
    for (const { id } of sandboxes) await host.containers().removeSandbox(id)
    return 'it is still there'
  }
  const hint = 'Look at the container runtime and `journalctl -u kubelet`.'
  await awaitCondition({ what: `${pod.name} to stop`, timeout: STOP_SECONDS, until, hint }, host)
}

async function restartKubelet(host: WritableHost): Promise<void> {
  host.progress('restarting kubelet, which has not let go of the pod')
  // Each pod may need this, and systemd allows only five starts in ten seconds.
  await run(host, 'systemctl', 'reset-failed', 'kubelet.service')
  await run(host, 'systemctl', 'restart', 'kubelet.service')
  restartedKubelet = (await showUnit(host, 'kubelet.service')).MainPID
}
