import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Planner, PlannerArgs } from '#agent/api/plan.ts'
import { formatRepoFile, parseRepoFile } from '#agent/formats/repo-file.ts'
import { encodeText } from '#agent/formats/text.ts'
import { badArguments } from '#lib/errors.ts'
import { requireFolder, wantedBy } from '../../files/attributes.ts'
import { expandPath } from '../../files/paths.ts'
import { keepFile, saveBytes } from '../../files/save-bytes.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.yumRepository>

/** The arguments that are not written to the file. */
const ABOUT_THE_FILE =
  /^(?:description|state|file|reposdir|mode|owner|group|attributes|unsafe_writes|se(?:user|role|type|level))$/

export const yumRepository: Planner<typeof specs.yumRepository> = async (args, host) => {
  const { name, state } = args
  if (!/^.+$/.test(name)) throw badArguments('`name` must be one line.', 'Give the id of the repository.')
  const folder = expandPath(host, args.reposdir)
  requireFolder(host, folder)
  const path = join(folder, `${args.file ?? name}.repo`)
  const before = parseRepoFile(host.files.readText(path) ?? '', path)
  const after = new Map([...before].filter(([id]) => id !== name))
  if (state === 'present') after.set(name, settingsOf(args))

  const content = formatRepoFile(after)
  const wanted = await wantedBy(args, host)
  const result = { repo: name, state }
  if (isDeepStrictEqual(parseRepoFile(content, path), before)) {
    return { changes: host.files.stat(path) ? await keepFile(host, path, { ...args, wanted }) : [], result }
  }
  const secret = [...before.values(), ...after.values()].some((one) => one.has('password') || one.has('proxy_password'))
  if (after.size === 0) return { changes: [{ kind: 'remove', path, secret }], result }
  const { changes } = await saveBytes(host, host.files.realpath(path), encodeText(content), { ...args, wanted, secret })
  return { changes, result }
}

function settingsOf(args: Args): Map<string, string> {
  if (args.description === undefined || !(args.baseurl ?? args.mirrorlist ?? args.metalink)) {
    throw badArguments(
      'A repository needs a description and an address.',
      'Give `description`, and `baseurl`, `mirrorlist` or `metalink`.',
    )
  }
  const format = (key: string, value: unknown) =>
    typeof value === 'boolean'
      ? String(Number(value))
      : [value].flat().join(key === 'baseurl' || key === 'gpgkey' ? '\n' : ' ')
  const given = Object.entries({ ...args, name: args.description }).filter(([key]) => !ABOUT_THE_FILE.test(key))
  return new Map(given.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, value]) => [key, format(key, value)]))
}
