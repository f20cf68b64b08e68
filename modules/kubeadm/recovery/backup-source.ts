// Finds what `backup=` names, and opens it: an archive or a snapshot on the controller, or a copy on a host.
import { basename, join, resolve } from 'node:path'
import { Download } from '#controller/agents/transfers.ts'
import { badBackup } from '#controller/backups/damage.ts'
import { listKnownBackups } from '#controller/backups/folders.ts'
import { listBackups } from '#controller/backups/list.ts'
import { openFile } from '#controller/backups/open-file.ts'
import { isArchive, openBackup, type OpenedBackup } from '#controller/backups/open.ts'
import { verifySnapshot } from '#controller/backups/snapshot.ts'
import { expandHome, kindOf } from '#controller/files/disk.ts'
import { statePath } from '#controller/model/paths.ts'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { unique } from '#lib/data.ts'
import { badUsage, NodemendError, refuse } from '#lib/errors.ts'
import type { OpenFile } from '#lib/open-file.ts'
import { hashPieces, rangePieces } from '#lib/pieces.ts'
import { makePrivateDir } from '#lib/stored.ts'
import type { RestorePlan } from './arguments.ts'
import { findEtcdCopy, sendEtcdCopy } from './check-etcd-restore/spec.ts'
import { lookAt, membersOf, type Survey } from './survey.ts'

export type Place = Omit<RestorePlan['source'], 'sha256'>
export type Source = Pick<OpenedBackup, 'snapshot'> & Partial<Pick<OpenedBackup, 'index' | 'files'>>

/** Each stays open until nodemend ends, so that every host gets the bytes that were checked. */
const opened = new Map<string, Promise<Source>>()

export function describePlace({ host, path }: Place): string {
  return host ? `${host}:${path}` : path
}

export async function locate(given: string, folder: string | undefined, survey: Survey, context: ActionContext) {
  if (given === 'last') return newestBackup(folder && resolve(expandHome(folder)), survey)
  const path = resolve(expandHome(given))
  if (kindOf(path)) return { path: kindOf(path) === 'directory' ? join(path, 'member/snap/db') : path }
  const listed = listKnownBackups().find((backup) => basename(backup.path) === given)
  if (listed) return { path: listed.path }

  const [, named = '', rest = ''] = /^([^/]+):(.+)$/.exec(given) ?? []
  if (Object.hasOwn(survey.silent, named)) refuse(survey.silent[named]!, 'Use another backup.')
  const [hosts, name] = Object.hasOwn(survey.hosts, named)
    ? [[named], rest]
    : [membersOf(survey).map(({ host }) => host), given]
  const copies = await Promise.all(
    hosts.map(async (host) => ({ host, ...(await lookAt(context, host, findEtcdCopy, { name })).result.copy })),
  )
  const [freshest] = copies.filter((copy) => copy.path).sort((a, b) => b.revision! - a.revision!)
  if (freshest) return { host: freshest.host, path: freshest.path! }
  throw new NodemendError(
    'unreadable-file',
    `${given} is neither on this machine nor on ${hosts.join(', ') || 'a host'}`,
    {
      hint: '`nodemend backups` lists the backups. Name a copy on a host as HOST:PATH.',
    },
  )
}

function newestBackup(folder: string | undefined, { hosts }: Survey): Place {
  const all = folder ? listBackups(folder) : listKnownBackups()
  const ids = Object.values(hosts).flatMap(({ clusters, isFresh }) => (isFresh ? [] : clusters))
  const own = all.filter(({ cluster }) => ids.length === 0 || ids.includes(cluster))
  const hint = 'Name a file as `backup`, or its folder as `backup_dir`. `nodemend backups` lists them.'
  if (own.length === 0)
    throw badUsage(
      `There is no backup of ${ids[0] ? `cluster ${ids[0]}` : 'a cluster'}${folder ? ` in ${folder}` : ''}`,
      hint,
    )
  if (ids.length === 0 && unique(own.map(({ cluster }) => cluster)).length > 1)
    throw badUsage('There are backups of several clusters, and no host tells which one this is', hint)
  return { path: own[0]!.path }
}

/** It has been verified against all the checksums that it has. */
export function openSource(place: Place, identity: string | undefined, context: ActionContext): Promise<Source> {
  const key = describePlace(place)
  if (!opened.has(key)) opened.set(key, open(place, identity, context))
  return opened.get(key)!
}

/** For a later task, which may be that of a resumed run. */
export async function reopenSource({ source }: RestorePlan, identity: string | undefined, context: ActionContext) {
  const found = await openSource(source, identity, context)
  if (found.snapshot.sha256 === source.sha256) return found
  throw badBackup(describePlace(source), 'has changed since this run checked it')
}

async function open(place: Place, identity: string | undefined, context: ActionContext): Promise<Source> {
  const { host, path } = place
  if (!host && isArchive(path)) return openBackup(path, identity)
  const file = host ? await download(host, path, context) : openFile(path)
  // A member's own database has no checksum, and a snapshot that has lost its end must not pass for one.
  if (basename(path) !== 'db' || file.size % 512 !== 0) await verifySnapshot(describePlace(place), file)
  return { snapshot: { ...(await hashPieces(rangePieces(file), 'sha256')), read: file.read } }
}

async function download(host: string, path: string, context: ActionContext): Promise<OpenFile> {
  makePrivateDir(statePath())
  const arrival = new Download(statePath('copy'), [])
  context.progress(`fetching ${path} from ${host}`)
  try {
    await context
      .clientFor(host)
      .look(sendEtcdCopy, { path }, arrival)
      .finally(() => arrival.finish())
    return openFile(arrival.draft)
  } finally {
    arrival.discard()
  }
}
