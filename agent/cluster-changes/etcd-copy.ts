import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { failure, NodemendError } from '#lib/errors.ts'
import { syncPath } from '#lib/stored.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { etcdCopyPaths } from '../kubeadm/etcd-members.ts'
import { findEtcd } from '../kubeadm/local-etcd.ts'
import { mountsBelow } from '../os/mounts.ts'
import { requireRoom } from '../os/room.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { whileStopped } from './stopped-etcd.ts'

const COPY = "A copy of etcd's data"

export const etcdCopy: ChangeHandler<ChangeOf<'etcd-copy'>> = {
  live: true,
  summary: ({ name, method }) =>
    method === 'offline'
      ? `stop the etcd member and copy etcd's data as ${name}`
      : `copy etcd's data as ${name}, by a snapshot`,
  undo: 'nothing',
  async apply({ name, method }, host) {
    const { snapshot, folder } = etcdCopyPaths(host, name)
    const existing = [snapshot, folder].find((path) => fs.existsSync(path))
    if (existing) return { path: existing }
    fs.mkdirSync(dirname(folder), { recursive: true, mode: 0o700 })
    const path = method === 'offline' ? folder : snapshot
    const partial = join(dirname(folder), '.partial')
    discard(host, partial)
    try {
      await (method === 'offline' ? copyStoppedMember : saveSnapshot)(host, partial)
      fs.renameSync(partial, path)
      syncPath(dirname(path))
    } finally {
      discard(host, partial)
    }
    return { path }
  },
}

async function saveSnapshot(host: WritableHost, path: string): Promise<void> {
  const database = join(findEtcd(host)!.dataDir, 'member/snap/db')
  requireRoom(dirname(path), host.files.stat(database)?.size ?? 0, COPY)
  const file = fs.openSync(path, 'wx', 0o600)
  try {
    await host.etcd().snapshot(async ({ pieces }) => {
      for await (const piece of pieces) fs.writeFileSync(file, piece)
    })
    fs.fsyncSync(file)
  } finally {
    fs.closeSync(file)
  }
}

async function copyStoppedMember(host: WritableHost, target: string): Promise<void> {
  const etcd = findEtcd(host)
  const source = etcd && host.files.realpath(join(etcd.dataDir, 'member'))
  if (!source || !fs.existsSync(source))
    throw failure('This host has no etcd data to copy', "Check etcd's --data-dir, and the volumes of its manifest.")
  const innerMount = mountsBelow(host.files, source).find((path) => path !== source)
  refuseMount(innerMount, source)
  const entries = () => ['.', ...fs.readdirSync(source, { recursive: true, encoding: 'utf8' })]
  const sizeOf = (entry: string) => fs.statSync(join(source, entry), { throwIfNoEntry: false })?.size ?? 0
  const size = entries().reduce((sum, entry) => sum + sizeOf(entry), 0)
  requireRoom(dirname(target), size, COPY)
  await whileStopped(host, etcd, async () => {
    for (const entry of entries()) {
      const [from, to] = [join(source, entry), join(target, 'member', entry)]
      if (fs.lstatSync(from).isDirectory()) fs.mkdirSync(to, { recursive: true, mode: 0o700 })
      else await fs.promises.copyFile(from, to)
    }
  })
  for (const entry of ['.', ...fs.readdirSync(target, { recursive: true, encoding: 'utf8' })])
    syncPath(join(target, entry))
}

function discard(host: WritableHost, path: string): void {
  refuseMount(mountsBelow(host.files, path)[0], path)
  fs.rmSync(path, { recursive: true, force: true })
}

function refuseMount(mount: string | undefined, folder: string): void {
  if (mount) {
    throw new NodemendError('mount-in-the-way', `${mount} is a mount point inside ${folder}`, {
      hint: "Copy etcd's data yourself while the member is stopped, or unmount it.",
    })
  }
}
