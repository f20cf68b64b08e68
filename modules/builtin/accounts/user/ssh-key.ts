import { hostname } from 'node:os'
import { dirname, resolve } from 'node:path'
import type { Change, Planner } from '#agent/api/plan.ts'
import { lookUpUser } from '#agent/os/users.ts'
import { badArguments } from '#lib/errors.ts'
import { requireFolder } from '../../files/attributes.ts'
import { expandPath } from '../../files/paths.ts'
import { refuseForeignLinks } from '../links.ts'
import type * as specs from './spec.ts'

/** Stands for the key in a preview, where a later task may well authorize it. */
const NOT_YET = 'ssh-rsa NOT-YET-GENERATED'

export const planSshKey: Planner<typeof specs.userSshKey> = async (args, host) => {
  const { ssh_key_type: type = 'rsa', ssh_key_bits: bits, ssh_key_passphrase: passphrase = '' } = args
  const { files } = host
  if (!host.live) return { unverified: ['skipped the SSH key: it needs a running host, and nodemend_root is set'] }
  if (/[\r\n]/.test(passphrase)) throw badArguments('`ssh_key_passphrase` has a line end.', 'Remove it.')
  const { uid, gid, home } = (await lookUpUser(host, args.name))!
  const path = resolve(home, expandPath(host, args.ssh_key_file ?? `.ssh/id_${type}`))
  const [folder, pair] = [dirname(path), [path, `${path}.pub`]]
  for (const file of pair) refuseForeignLinks(host, file)
  const result = async () => {
    const listed = files.stat(path)?.stats && (await host.query(['ssh-keygen', '-l', '-f', path]))
    return {
      ssh_key_file: path,
      ssh_public_key: files.readText(`${path}.pub`)?.trim() ?? null,
      ssh_fingerprint: listed ? (listed.stdout || listed.stderr).trim() : '',
    }
  }
  const existing = pair.filter((file) => files.lstat(file))
  if (existing.length > 0 && !args.force) return { result }

  requireFolder(host, dirname(folder))
  const comment = args.ssh_key_comment ?? `ansible-generated on ${hostname()}`
  const changes: Change[] = [
    ...(files.stat(folder) ? [] : [{ kind: 'mkdir' as const, path: folder, uid, gid, mode: 0o700 }]),
    ...existing.map((file): Change => ({ kind: 'remove', path: file, secret: true })),
    {
      kind: 'command',
      argv: ['ssh-keygen', '-q', '-t', type, ...(bits ? ['-b', String(bits)] : []), '-C', comment, '-f', path],
      // With no terminal and no other way to ask, it reads the passphrase here, where other users cannot see it.
      stdin: `${passphrase}\n${passphrase}\n`,
      env: { DISPLAY: null, WAYLAND_DISPLAY: null, SSH_ASKPASS_REQUIRE: null },
      assumes: [
        { kind: 'write', path: `${path}.pub`, content: `${NOT_YET} ${comment}\n`, mode: 0o644 },
        { kind: 'write', path, content: '', mode: 0o600 },
      ],
      undo: 'files',
    },
    ...pair.map((file): Change => ({ kind: 'attributes', path: file, uid, gid })),
  ]
  return { changes, result }
}
