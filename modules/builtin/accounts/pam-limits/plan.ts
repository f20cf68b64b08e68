import { dirname } from 'node:path'
import type { Planner, PlannerArgs } from '#agent/api/plan.ts'
import { insertLines, splitLines } from '#agent/formats/lines.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { requireFolder } from '../../files/attributes.ts'
import { openForEdit } from '../../files/edit-file.ts'
import { writeFile } from '../../files/write-file.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.pamLimits>

const PRIORITIES = ['nice', 'priority']

export const pamLimits: Planner<typeof specs.pamLimits> = (args, host) => {
  const { limit_item: item, value, backup } = args
  if (args.use_max && args.use_min)
    throw badArguments('`use_max` and `use_min` exclude each other.', 'Keep one of them.')
  if (sizeOf(item, value) === undefined) throw badArguments(`${value} is no value for ${item}.`, valuesFor(item))
  const { path, text } = openForEdit(host, args.dest, { mayBeMissing: true })
  requireFolder(host, dirname(path))
  const { content, line } = withLimit(path, text ?? '', args)
  if (content === text) return { result: { msg: line } }
  const { changes, backupFile = '' } = writeFile(host, host.files.realpath(path), content, { wanted: {}, backup })
  return { changes, result: { msg: line, ...(backup && { backup_file: backupFile }) } }
}

function withLimit(path: string, text: string, args: Args): { content: string; line: string } {
  const key = [args.domain, args.limit_type, args.limit_item]
  let { comment } = args
  const written = () => `${[...key, args.value, ...(comment ? [`#${comment}`] : [])].join('\t')}\n`
  let own: string | undefined
  const lines = splitLines(text).map((line, at) => {
    const [, setting = '', remark = ''] = /^([^#]*)#?(.*)$/s.exec(line)!
    // Ansible gives the line the first comment that stands beside a setting, with that one's line end.
    if (!line.startsWith('#')) comment ||= remark
    const fields = setting.trim().split(/\s+/)
    if (fields.length !== 4) return line
    const [, , item, value] = fields as [string, string, string, string]
    const size = sizeOf(item, value)
    if (size === undefined)
      throw failure(`Line ${at + 1} of ${path} has ${value}, which is no value for ${item}.`, valuesFor(item))
    if (key.some((word, index) => word !== fields[index])) return line
    const wanted = sizeOf(item, args.value)!
    const stays = value === args.value || (args.use_max && size >= wanted) || (args.use_min && size <= wanted)
    return (own = stays ? line : written())
  })
  if (own === undefined) insertLines(lines, lines.length, [(own = written())])
  return { content: lines.join(''), line: own }
}

/** Undefined if it is not valid. */
function sizeOf(item: string, value: string): number | undefined {
  const size = /^[-+]?\d+$/.test(value) ? Number(value) : NaN
  if (PRIORITIES.includes(item)) return size >= -20 && size <= 19 ? size : undefined
  return ['unlimited', 'infinity', '-1'].includes(value) ? Infinity : size >= 0 ? size : undefined
}

function valuesFor(item: string): string {
  return PRIORITIES.includes(item) ? 'Give a number from -20 to 19.' : 'Give a number from 0 up, or `unlimited`.'
}
