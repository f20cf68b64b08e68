import type { Planner } from '#agent/api/plan.ts'
import { putBlock } from '#agent/formats/marked-block.ts'
import { badArguments, refuseBoth } from '#lib/errors.ts'
import { openForEdit, saveEdit } from '../edit-file.ts'
import type * as specs from './spec.ts'

export const blockinfile: Planner<typeof specs.blockinfile> = async (args, host) => {
  refuseBoth(args, 'insertafter', 'insertbefore')
  const begin = args.marker.split('{mark}').join(args.marker_begin)
  const end = args.marker.split('{mark}').join(args.marker_end)
  if (begin === end || (begin + end).includes('\n')) {
    throw badArguments(
      'The markers are not two different single lines, so every run would add the block again.',
      'Make `marker` one line with `{mark}` in it.',
    )
  }
  const file = openForEdit(host, args.path, { mayBeMissing: args.create })
  if (file.text === undefined && args.state === 'absent') return { result: { msg: `File ${file.path} not present` } }

  const block = args.state === 'present' ? args.block : ''
  const blanks = { blankBefore: args.prepend_newline, blankAfter: args.append_newline }
  const text = putBlock(file.text ?? '', { ...args, ...blanks, begin, end, block })
  const action = file.text === undefined ? 'File created' : block ? 'Block inserted' : 'Block removed'
  const { changes, msg, backupFile } = await saveEdit(host, file, { text, action }, args)
  return { changes, result: { msg, backup_file: backupFile } }
}
