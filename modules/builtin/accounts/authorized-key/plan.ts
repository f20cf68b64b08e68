import { dirname } from 'node:path'
import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { entryPath } from '#agent/os/files.ts'
import { lookUpUser } from '#agent/os/users.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { attributeChanges, makeFolders, requireFolder, type Wanted } from '../../files/attributes.ts'
import { pathFacts } from '../../files/describe.ts'
import { openForEdit } from '../../files/edit-file.ts'
import { expandPath } from '../../files/paths.ts'
import { bodyOf, download, withoutCredentials } from '../../files/request.ts'
import { writeFile } from '../../files/write-file.ts'
import { refuseForeignLinks } from '../links.ts'
import { parseKey, parseOptions, withKeys, type Key } from './keys.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.authorizedKey>

const DOWNLOAD_SECONDS = 10

export const authorizedKey: Planner<typeof specs.authorizedKey> = async (args, host) => {
  const { files } = host
  const keys = await keysOf(args, host)
  const user = await lookUpUser(host, args.user)
  if (!user) throw failure(`The host has no user ${args.user}.`, 'Add the user first.')
  const path = args.path && expandPath(host, args.path)
  const keyfile = path ?? `${user.home.replace(/\/$/, '')}/.ssh/authorized_keys`
  refuseForeignLinks(host, files.absolute(keyfile))
  const { text = '' } = openForEdit(host, keyfile, { mayBeMissing: true })
  const content = withKeys(text, keys, { present: args.state === 'present', exclusive: args.exclusive })
  const given = { key_options: null, comment: null, ...args, key: withoutCredentials(args.key), keyfile }
  const result = async () => ({
    ...given,
    path: path ?? null,
    ...(path && files.lstat(path) && (await pathFacts(host, path))),
  })
  if (content === text) return { result }

  const owner = host.user.uid === 0 ? { uid: user.uid, gid: user.gid } : {}
  const target = args.follow ? files.realpath(keyfile) : entryPath(files, keyfile)
  const folders = args.manage_dir
    ? privateFolder(host, files.realpath(dirname(keyfile)), { ...owner, mode: '0700' })
    : makeFolders(host, dirname(target))
  return {
    changes: [...folders, ...writeFile(host, target, content, { wanted: { ...owner, mode: '0600' } }).changes],
    result,
  }
}

async function keysOf({ key: given, key_options, comment, validate_certs }: Args, host: Host): Promise<Key[]> {
  const text = /^(?:https?|file):\/\//.test(given)
    ? bodyOf(await download(given.trim(), { timeout: DOWNLOAD_SECONDS, validate_certs }, host)).toString()
    : given
  return text.split(/\r?\n/).flatMap((line, at) => {
    if (/^\s*(?:#|$)/.test(line)) return []
    const key = parseKey(line)
    // It is not quoted, since it may be a private key.
    if (!key) throw badArguments(`Line ${at + 1} of \`key\` is not a public key.`, 'Give the text of a .pub file.')
    return {
      ...key,
      options: key_options === undefined ? key.options : parseOptions(key_options),
      comment: comment ?? key.comment,
    }
  })
}

function privateFolder(host: Host, path: string, wanted: Wanted): Change[] {
  const present = host.files.stat(path)
  requireFolder(host, present ? path : dirname(path))
  return present ? attributeChanges(path, present, wanted) : makeFolders(host, path, wanted)
}
