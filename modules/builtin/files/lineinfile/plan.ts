import type { Planner } from '#agent/api/plan.ts'
import { putLine, removeLines } from '#agent/formats/lines.ts'
import { badArguments, refuseBoth } from '#lib/errors.ts'
import { openForEdit, saveEdit } from '../edit-file.ts'
import type * as specs from './spec.ts'

export const lineinfile: Planner<typeof specs.lineinfile> = async (args, host) => {
  refuseBoth(args, 'insertafter', 'insertbefore')
  refuseBoth(args, 'regexp', 'search_string')
  const plan = await (args.state === 'present' ? ensureLine(args, host) : ensureNoLine(args, host))
  const matchesAll = (args.regexp ?? args.search_string) === ''
  return { ...plan, warnings: matchesAll ? ['The pattern is empty, so it matches every line.'] : undefined }
}

const ensureLine: Planner<typeof specs.lineinfile> = async (args, host) => {
  const { line } = args
  if (line === undefined) throw badArguments('lineinfile needs `line`.', 'Add it, or set `state: absent`.')
  if (args.backrefs && args.regexp === undefined) throw badArguments('`backrefs` needs `regexp`.', 'Add one.')
  const file = openForEdit(host, args.path, { mayBeMissing: args.create })
  const { text, added } = putLine(file.text ?? '', { ...args, line })
  if (file.text === undefined && !added) return { result: { msg: '', backup: '' } }
  const action = added ? 'line added' : 'line replaced'
  const { changes, msg, backupFile = '' } = await saveEdit(host, file, { text, action }, args)
  return { changes, result: { msg, backup: backupFile } }
}

const ensureNoLine: Planner<typeof specs.lineinfile> = async (args, host) => {
  if ((args.line ?? args.regexp ?? args.search_string) === undefined) {
    throw badArguments('lineinfile is not told which lines to remove.', 'Add `line`, `regexp` or `search_string`.')
  }
  const file = openForEdit(host, args.path, { mayBeMissing: true })
  if (file.text === undefined) return { result: { msg: 'file not present' } }
  const { text, found } = removeLines(file.text, args)
  const action = `${found} line(s) removed`
  const { changes, msg, backupFile = '' } = await saveEdit(host, file, { text, action }, args)
  return { changes, result: { msg, found, backup: backupFile } }
}
