import { dirname } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { isArmored } from '#agent/formats/openpgp.ts'
import { badArguments } from '#lib/errors.ts'
import { attributeChanges, attributesFor, makeFolders } from '../../files/attributes.ts'
import { withPathFacts } from '../../files/describe.ts'
import { fetchUrl, isUrl, requireKeys } from '../fetch.ts'
import type * as specs from './spec.ts'

const FIELD_NAMES: Record<string, string> = { name: 'X-Repolib-Name', uris: 'URIs' }

export const deb822Repository: Planner<typeof specs.deb822Repository> = async (args, host) => {
  const { state, mode, install_python_debian: _, ...fields } = args
  const slug = args.name
    .toLowerCase()
    .replace(/[_\s]+/g, '-')
    .replace(/[^a-z\d-]/g, '')
  if (!slug) throw badArguments('`name` gives no file name.', 'Put a letter or a digit in it.')
  const [dest, keyStem] = [`/etc/apt/sources.list.d/${slug}.sources`, `/etc/apt/keyrings/${slug}`]
  if (state === 'absent') {
    const paths = [dest, `${keyStem}.asc`, `${keyStem}.gpg`].filter((path) => host.files.stat(path))
    return {
      changes: paths.map((path) => ({ kind: 'remove', path })),
      result: { repo: null, dest, key_filename: `${keyStem}.gpg` },
    }
  }

  const { signed_by: given = '' } = args
  const key = isUrl(given) ? await fetchUrl(host, given) : undefined
  if (key) requireKeys(key, 'The download')
  const isFile = /^\/.{1,255}$/.test(given) && host.files.stat(given)?.type === 'file'
  const key_filename = key ? `${keyStem}.${isArmored(key) ? 'asc' : 'gpg'}` : isFile ? given : null
  const repo = Object.entries({ ...fields, signed_by: key_filename ?? args.signed_by })
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => formatField(name, value))
    .join('')
  return {
    changes: [...(key ? put(host, key_filename!, key, '0644') : []), ...put(host, dest, Buffer.from(repo), mode)],
    result: withPathFacts(host, dest, { repo, dest, key_filename }),
  }
}

function formatField(argument: string, value: unknown): string {
  const name = FIELD_NAMES[argument] ?? argument.replaceAll('_', '-').replace(/\b\w/g, (first) => first.toUpperCase())
  const text = typeof value === 'boolean' ? (value ? 'yes' : 'no') : [value].flat().join(' ')
  if (!/[\r\n]/.test(text)) return `${name}:${text && ` ${text}`}\n`
  const lines = text.trim().split(/\r\n?|\n/)
  return `${name}:\n${lines.map((line) => `    ${line.trim() || '.'}\n`).join('')}`
}

function put(host: Host, path: string, content: Buffer, mode: string): Change[] {
  const present = host.files.stat(path)
  if (present && host.files.read(path)?.equals(content))
    return attributeChanges(host.files.realpath(path), present, { mode })
  const write: Change = { kind: 'write', path, content, ...attributesFor({ mode }, present ?? { type: 'file' }) }
  return [...makeFolders(host, dirname(path), { mode: '0755' }), write]
}
