import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import type { ChangeOf } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { etcdCopyPaths } from '../../../cluster/etcd-members.ts'
import { findEtcd } from '../../../cluster/local-etcd.ts'
import type { Machine } from '../../../host/host.ts'
import { mountsBelow } from '../../../host/mounts.ts'
import type { Kind } from '../kind.ts'
import { whileStopped } from './stopped-etcd.ts'

/** etcd may share the disk, and stops when that is full. */
const SPARE_BYTES = 256 * 2 ** 20

export const etcdCopy: Kind<ChangeOf<'etcd-copy'>> = {
  live: true,
  summary: ({ name, method }) =>
    method === 'offline'
      ? `stop the etcd member and copy etcd's data as ${name}`
      : `copy etcd's data as ${name}, by a snapshot`,
  undo: 'nothing',
  async apply({ name, method }, machine) {
    const { snapshot, folder } = etcdCopyPaths(machine, name)
    const existing = [snapshot, folder].find((path) => fs.existsSync(path))
    if (existing) return { path: existing }
    fs.mkdirSync(dirname(folder), { recursive: true, mode: 0o700 })
    const path = method === 'offline' ? folder : snapshot
    const partial = join(dirname(folder), '.partial')
    discard(machine, partial)
    try {
      await (method === 'offline' ? copyStoppedMember : saveSnapshot)(machine, partial)
      fs.renameSync(partial, path)
      sync(dirname(path))
    } finally {
      discard(machine, partial)
    }
    return { path }
  },
}

async function saveSnapshot(machine: Machine, path: string): Promise<void> {
  const database = join(findEtcd(machine)!.dataDir, 'member/snap/db')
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
  const etcd = findEtcd(machine)
  const source = etcd && machine.files.realpath(join(etcd.dataDir, 'member'))
  if (!source || !fs.existsSync(source)) {
    throw new NodemendError('task-failed', 'This host has no etcd data to copy', {
      hint: "Check etcd's --data-dir, and the volumes of its manifest.",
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
  await whileStopped(machine, etcd, async () => {
    for (const entry of entries()) {
      const [from, to] = [join(source, entry), join(target, 'member', entry)]
      if (fs.lstatSync(from).isDirectory()) fs.mkdirSync(to, { recursive: true, mode: 0o700 })
      else await fs.promises.copyFile(from, to)
    }
  })
  for (const entry of ['.', ...fs.readdirSync(target, { recursive: true, encoding: 'utf8' })]) sync(join(target, entry))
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
