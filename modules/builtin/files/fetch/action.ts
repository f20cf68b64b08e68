import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { Download, hashFile } from '#controller/agents/transfers.ts'
import { kindOf } from '#controller/files/disk.ts'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { failure } from '#lib/errors.ts'
import type { ArgsOf } from '#protocol/spec.ts'
import * as specs from './spec.ts'

export const fetch: Action<typeof specs.fetch> = async (args, context) => {
  const others = Object.keys(args).filter((name) => !Object.hasOwn(specs.fetch.args, name))
  const warnings = others.map((name) => `fetch has no argument \`${name}\`, and passes over it as Ansible does`)
  return { ...(await fetchFile(args, context)), warnings }
}

const fetchFile: Action<typeof specs.fetch> = async (args, context) => {
  if (context.check) return { result: { skipped: true }, unknown: 'A preview writes nothing on the controller.' }
  const { src } = args
  const dest = destinationOf(args, context)
  const old = existsSync(dest) ? await hashFile(dest, 'sha1', 'md5') : undefined
  const download = new Download(dest, ['sha1', 'md5'])
  try {
    const { result: remote, error } = await context.call(specs.sendFile, { src, known: old?.sha1 }, { download })
    const arrived = download.finish()
    if (error && (args.fail_on_missing || arrived)) return { result: { file: src }, error }
    if (error) return { result: { changed: false, file: src, msg: `${error.message} That is ignored.` } }
    if (old && remote.checksum === old.sha1) {
      return { result: { changed: false, file: src, dest, checksum: old.sha1, md5sum: old.md5 } }
    }
    if (!arrived || (args.validate_checksum && arrived.sha1 !== remote.checksum))
      throw failure(`${src} changed while it was being fetched.`, 'Run the task again.')
    download.keep((remote.isPrivate ? 0o600 : 0o666) & ~process.umask())
    const checksums = { checksum: arrived.sha1, remote_checksum: remote.checksum, md5sum: arrived.md5 }
    return { result: { changed: true, file: src, dest, ...checksums, remote_md5sum: null } }
  } finally {
    download.discard()
  }
}

/** Made of the task's arguments alone. `src` and the host's name may still be a host's words, by way of a variable. */
function destinationOf({ src, dest, flat }: ArgsOf<typeof specs.fetch>, { host, scope }: ActionContext): string {
  const base = resolve(String(scope.get('playbook_dir') ?? '.'), dest.replace(/^~(?=\/|$)/, homedir))
  const parts = flat ? (dest.endsWith('/') ? [basename(src)] : []) : [host, src]
  if (parts.some((part) => part.split('/').includes('..')))
    throw failure(`Fetching ${src} from ${host} could lead out of ${base}.`, 'Write `src` without `..`.')
  const path = join(base, ...parts)
  if (kindOf(path) !== 'directory') return path
  throw failure(`${path} is a folder.`, 'End `dest` with a slash to fetch into it.')
}
