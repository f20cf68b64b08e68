import type { Change, Host } from '#agent/api/plan.ts'
import { writeFiles } from '#agent/kubeadm/repair-state.ts'
import { refuse } from '#lib/errors.ts'

/** Only certificates are shown in a diff, since a damaged key is not recognised as one. */
export function put(host: Host, path: string, content: string, why: string): Change[] {
  const isPublic = /\.(?:crt|pub)$/.test(path)
  const file = { path, content, mode: path.endsWith('.crt') ? 0o644 : 0o600 }
  const write: Change = { kind: 'write', ...file, secret: !isPublic, mends: true, why }
  if (host.files.stat(path)?.type !== 'directory')
    return writeFiles(host, [file], 0o755).map((change) => (change.kind === 'write' ? write : change))
  // The runtime makes one where a pod mounts a file that is missing.
  if (host.files.list(path).length > 0) refuse(`${path} is a folder with files in it`, 'Move it away.')
  return [{ kind: 'remove', path, onlyEmpty: true }, write]
}
