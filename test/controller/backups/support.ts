import { createHash } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { generateIdentity, identityToRecipient } from 'age-encryption'
import { backupName } from '#controller/backups/list.ts'
import { sha256 } from '#lib/data.ts'
import { packBackup } from '#lib/etcd/backup-format.ts'
import { collect } from '#lib/pieces.ts'
import { encrypt } from '#modules/kubeadm/backups/cluster-backup/encrypt.ts'
import { scratch } from '../../support/tree.ts'

export const DAY = 86_400_000
export const folder = (path) => ({ path, type: 'directory', mode: 0o755, uid: 0, gid: 0 })
export const file = (path, text = 'key') => ({ ...folder(path), type: 'file', mode: 0o600, content: Buffer.from(text) })
export const link = (path, target) => ({ ...folder(path), type: 'link', mode: 0o777, target })

/** It starts as a database does, and ends in its checksum. */
export function sampleSnapshot(size = 512) {
  const database = Buffer.alloc(size, 'data')
  database.write('edda0ced', 16, 'hex')
  return Buffer.concat([database, createHash('sha256').update(database).digest()])
}

export async function sampleArchive({
  files = [folder('/etc'), file('/etc/a')],
  recipient,
  snapshot = sampleSnapshot(),
  ...more
} = {}) {
  const names = { cluster: 'aaaaaaaa', etcdVersion: '3.5.16', host: 'cp1', node: 'cp1' }
  const about = { created: new Date().toISOString(), revision: 7, members: [], ...names, ...more }
  const archive = packBackup({ about, files, snapshot: { size: snapshot.length, pieces: [snapshot] } })
  return Buffer.from(await collect(recipient ? await encrypt(archive, [recipient]) : archive))
}

/** Gives its path. */
export async function writeBackup(dir, { daysAgo = 0, cluster = 'aaaaaaaa', recipient } = {}) {
  const created = Date.now() - daysAgo * DAY
  const bytes = await sampleArchive({ cluster, recipient, created: new Date(created).toISOString() })
  const path = join(
    dir,
    backupName({ cluster, created, revision: 7, hash: sha256(bytes), encrypted: Boolean(recipient) }),
  )
  mkdirSync(dir, { recursive: true })
  writeFileSync(path, bytes)
  return path
}

export async function ageKey(t) {
  const identity = await generateIdentity()
  const identityFile = join(scratch(t, { key: `# a comment\r\n${identity}\r\n` }), 'key')
  return { identity, identityFile, recipient: await identityToRecipient(identity) }
}

/** Gives nodemend's folder in it. */
export function ownState(t) {
  const before = process.env.XDG_STATE_HOME
  process.env.XDG_STATE_HOME = scratch(t)
  t.teardown(() => (before === undefined ? delete process.env.XDG_STATE_HOME : (process.env.XDG_STATE_HOME = before)))
  return join(process.env.XDG_STATE_HOME, 'nodemend')
}
