import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import type { ChangeOf } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { etcdCopyPaths, etcdDataDir } from '../../../cluster/etcd-members.ts'
import { containersOf } from '../../../cluster/running-pods.ts'
import { findStaticPod, type StaticPod } from '../../../cluster/static-pods.ts'
import type { Machine } from '../../../host/host.ts'
import { mountsBelow } from '../../../host/mounts.ts'
import { showUnit } from '../../../host/systemd.ts'
import type { Kind } from '../kind.ts'

/** etcd may share the disk, and stops when that is full. */
const SPARE_BYTES = 256 * 2 ** 20
const STOP_SECONDS = 10

export const etcdCopy: Kind<ChangeOf<'etcd-copy'>> = {
  live: true,
  summary: ({ name }) => `copy etcd's data as ${name}`,
  undo: 'nothing',
  async apply({ name }, machine) {
    const { snapshot, folder } = etcdCopyPaths(machine, name)
    const existing = [snapshot, folder].find((path) => fs.existsSync(path))
    if (existing) return { path: existing }
    fs.mkdirSync(dirname(folder), { recursive: true, mode: 0o700 })
    const quorum = (await machine.etcd().health()) === true
    const path = quorum ? snapshot : folder
    const partial = join(dirname(folder), '.partial')
    discard(machine, partial)
    try {
      await (quorum ? saveSnapshot(machine, partial) : copyStoppedMember(machine, partial))
      fs.renameSync(partial, path)
      sync(dirname(path))
    } finally {
      discard(machine, partial)
    }
    return { path }
  },
}

async function saveSnapshot(machine: Machine, path: string): Promise<void> {
  const database = join(etcdDataDir(findStaticPod(machine, 'etcd')!), 'member/snap/db')
  requireRoom(dirname(path), machine.files.stat(database)?.size ?? 0)
  const file = fs.openSync(path, 'wx', 0o600)
  try {
    await machine.etcd().snapshot((piece) => fs.writeFileSync(file, piece))
    fs.fsyncSync(file)
  } finally {
    fs.closeSync(file)
  }
}

async function copyStoppedMember(machine: Machine, target: string): Promise<void> {
  const pod = findStaticPod(machine, 'etcd')
  const source = pod && machine.files.realpath(join(etcdDataDir(pod), 'member'))
  if (!source || !fs.existsSync(source)) {
    throw new NodemendError('task-failed', 'This host has no etcd data to copy', {
      hint: "Check --data-dir and the volumes in etcd's manifest.",
    })
  }
  refuseMount(
    mountsBelow(machine.files, source).find((path) => path !== source),
    source,
  )
  const entries = () => ['.', ...fs.readdirSync(source, { recursive: true, encoding: 'utf8' })]
  const sizeOf = (entry: string) => fs.statSync(join(source, entry), { throwIfNoEntry: false })?.size ?? 0
  requireRoom(
    dirname(target),
    entries().reduce((sum, entry) => sum + sizeOf(entry), 0),
  )
  await whileStopped(machine, pod, async () => {
    for (const entry of entries()) {
      const [from, to] = [join(source, entry), join(target, 'member', entry)]
      if (fs.lstatSync(from).isDirectory()) fs.mkdirSync(to, { recursive: true, mode: 0o700 })
      else await fs.promises.copyFile(from, to)
    }
  })
  for (const entry of ['.', ...fs.readdirSync(target, { recursive: true, encoding: 'utf8' })]) sync(join(target, entry))
}

/**
 * kubelet would start the member at once, so it is paused. It is not stopped, since a kubelet that starts while the API
 * hangs takes minutes to start any pod. A unit of systemd's wakes it if the agent dies.
 */
async function whileStopped(machine: Machine, pod: StaticPod, work: () => Promise<void>): Promise<void> {
  const guard = `nodemend-etcd-copy-${process.pid}`
  const kubelet = Number((await showUnit(machine, 'kubelet.service')).MainPID)
  if (kubelet) {
    const script = `while kill -0 ${process.pid}; do sleep 1; done; kill -CONT ${kubelet}`
    await run(machine, 'systemd-run', `--unit=${guard}`, '/bin/sh', '-c', script)
    process.kill(kubelet, 'SIGSTOP')
  }
  try {
    const before = await containersOf(machine, pod)
    for (const { id } of before) await machine.containers().stop(id, STOP_SECONDS)
    await work()
    const after = await containersOf(machine, pod)
    if (after.some(({ id, state }) => state === 'running' || !before.some((old) => old.id === id))) {
      throw new NodemendError('conflict', 'etcd was started while its data was being copied', { hint: 'Run again.' })
    }
    // kubelet backs off from a container whose end it can see.
    for (const { id } of after) await machine.containers().remove(id)
  } finally {
    if (kubelet) {
      process.kill(kubelet, 'SIGCONT')
      await run(machine, 'systemctl', 'stop', guard)
    }
  }
}

async function run(machine: Machine, ...argv: string[]): Promise<void> {
  const { rc, stderr } = await machine.run({ argv })
  if (rc === 0) return
  throw new NodemendError('task-failed', `\`${argv.slice(0, 3).join(' ')}\` failed: ${stderr.trim()}`, {
    hint: 'Check that systemd answers, then run again.',
  })
}

function requireRoom(folder: string, bytes: number): void {
  const { bavail, bsize } = fs.statfsSync(folder)
  if (bavail * bsize >= bytes + SPARE_BYTES) return
  const needed = Math.ceil((bytes + SPARE_BYTES) / 2 ** 20)
  throw new NodemendError('refused', `A copy of etcd's data needs ${needed} MiB free in ${folder}`, {
    hint: 'Free some space there and run again.',
  })
}

function discard(machine: Machine, path: string): void {
  refuseMount(mountsBelow(machine.files, path)[0], path)
  fs.rmSync(path, { recursive: true, force: true })
}

function refuseMount(mount: string | undefined, folder: string): void {
  if (mount) {
    throw new NodemendError('mount-in-the-way', `${mount} is a mount point inside ${folder}`, {
      hint: "Copy etcd's data yourself while the member is stopped, or unmount it.",
    })
  }
}

function sync(path: string): void {
  const file = fs.openSync(path, 'r')
  try {
    fs.fsyncSync(file)
  } finally {
    fs.closeSync(file)
  }
}
